/* `xputrace pause`, `resume` and `flush` */
#include "common/futex.h"
#include "common/message.h"
#include "tools/command/commands.h"
#include "tools/command/running.h"

enum { PATIENCE_S = 20 };

static bool await_answer(struct xt_region *region)
{
	struct xt_requests *requests = &region->requests;
	uint32_t ticket = ++requests->made, served;
	int64_t deadline = xt_clock_read(CLOCK_MONOTONIC) + (int64_t)PATIENCE_S * XT_SECOND;

	xt_wake_all(&requests->made);
	while ((int32_t)((served = requests->served) - ticket) < 0 && !region->is_closed) {
		if (xt_clock_read(CLOCK_MONOTONIC) > deadline) {
			xt_say("process %d has not answered within %d s; if it is stopped, it will act once "
			       "it goes on",
			       region->pid, PATIENCE_S);
			return false;
		}
		xt_wait_while(&requests->served, served, XT_SECOND / 10);
	}
	return true;
}

static bool request_pause(struct xt_region *region)
{
	region->requests.state = XT_STATE_PAUSED;
	return await_answer(region);
}

static bool request_resume(struct xt_region *region)
{
	region->requests.state = XT_STATE_RESUMED;
	return await_answer(region);
}

static bool request_flush(struct xt_region *region)
{
	region->requests.flush = true;
	return await_answer(region);
}

int xt_command_pause(int argc, char **argv)
{
	return xt_command_on_process(
		argc, argv, "Stops recording. Work that was submitted before is still timed.", request_pause);
}

int xt_command_resume(int argc, char **argv)
{
	return xt_command_on_process(argc, argv, "Starts recording again.", request_resume);
}

int xt_command_flush(int argc, char **argv)
{
	return xt_command_on_process(
		argc, argv,
		"Returns once all finished work is in the trace.\nWith --keep, writes what is kept.",
		request_flush);
}
