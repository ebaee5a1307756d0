#include "collector/core/control.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/core/settings.h"
#include "common/futex.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/process_state.h"
#include "writer/writer.h"

enum { LONGEST_SLEEP = XT_SECOND / 2 };

static struct {
	int64_t resume_at; /* 0 once the delay is over */
	bool duration_is_over;
} timers XT_PROCESS_STATE;

static _Atomic(struct xt_source *) sources;

void xt_source_add(struct xt_source *source)
{
	source->next = sources;
	while (!atomic_compare_exchange_weak(&sources, &source->next, source))
		;
}

void xt_sources_park(void)
{
	for (const struct xt_source *source = sources; source; source = source->next)
		source->park();
}

void xt_control_gather(void)
{
	if (!xt_harvest_is_parked())
		xt_harvest_catch_up();
	for (const struct xt_source *source = sources; source; source = source->next)
		source->flush();
}

void xt_control_flush(void)
{
	xt_control_gather();
	xt_writer_flush();
}

/* Acts on the timers that are due, and returns how long the next one leaves. */
static int64_t keep_time(void)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC), duration = xt_settings.duration_ns;

	if (timers.resume_at > now)
		return timers.resume_at - now;
	if (timers.resume_at)
		xt_modes_set_paused(false);
	timers.resume_at = 0;
	if (!duration || timers.duration_is_over)
		return LONGEST_SLEEP;

	int64_t left = xt_modes_first_active() ? xt_modes_first_active() + duration - now : duration;

	timers.duration_is_over = left <= 0;
	if (timers.duration_is_over)
		xt_modes_set_paused(true);
	return left > 0 ? left : LONGEST_SLEEP;
}

/* After pthread_exit in main, a process ends with its last thread, which ours must not put off. The task
 * folder has a link for each thread and two of its own, and the executable's link goes with the main thread.
 */
static bool only_our_threads_are_left(void)
{
	/* Read first: one of ours that starts after the folder was counted must not pass for the program's.
	 */
	unsigned ours = xt_background_thread_count();
	struct stat tasks;

	return !stat("/proc/self/task", &tasks) && tasks.st_nlink == 2 + 1 + ours &&
	       readlink("/proc/self/exe", &(char){0}, 1) < 0;
}

static void *run(void *unused)
{
	struct xt_requests *requests = &xt_region->requests;

	xt_inside_tracer = true;
	for (;;) {
		uint32_t made = requests->made, state = atomic_exchange(&requests->state, XT_STATE_UNCHANGED);

		if (state != XT_STATE_UNCHANGED)
			xt_modes_set_paused(state == XT_STATE_PAUSED);
		if (atomic_exchange(&requests->flush, false))
			xt_control_flush();
		if (atomic_exchange(&requests->served, made) != made)
			xt_wake_all(&requests->served);

		int64_t rest = keep_time();

		xt_wait_while(&requests->made, made, rest < LONGEST_SLEEP ? rest : LONGEST_SLEEP);
		if (only_our_threads_are_left()) {
			/* What glibc would have done as the program's last thread ended. */
			xt_inside_tracer = false;
			exit(EXIT_SUCCESS);
		}
	}
	return unused;
}

void xt_control_start(int64_t loaded_at)
{
	timers.resume_at = xt_settings.delay_ns ? loaded_at + xt_settings.delay_ns : 0;
	keep_time();

	int error = xt_background_thread_start("xputrace-ctl", run, NULL);

	if (error)
		xt_warn("cannot start a thread (%s), so a delay, a duration and requests from outside have "
			"no effect",
			xt_error_text(-error));
}
