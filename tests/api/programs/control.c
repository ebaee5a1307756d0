/* Pausing and resuming. A kernel's group count says whether it is to be in the trace. */
#include <fcntl.h>
#include <sys/wait.h>
#include <time.h>
#include <xputrace.h>

#include "route.h"
#include "tests/api/programs/control.h"

void run_kernel(uint32_t groups)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, groups, NULL, NULL);
	route_wait(&route);
	route_close(&route);
}

void ask_xputrace(const char *command)
{
	const char *path = getenv("XT_COMMAND");
	char pid[16];
	int status;

	if (!xputrace_timestamp())
		return;
	snprintf(pid, sizeof pid, "%d", getpid());
	REQUIRE(path);
	/* The child must not allocate: a sanitizer's allocator may be locked in it. */
	if (fork() == 0) {
		dup2(open("answer", O_WRONLY | O_CREAT | O_TRUNC, 0666), STDOUT_FILENO);
		execl(path, "xputrace", command, pid, NULL);
		_exit(1);
	}
	REQUIRE(wait(&status) > 0 && status == 0);
}

static void record_paused_and_replay(struct route *route)
{
	if (!route->traits->is_recorded)
		return;
	for (uint32_t i = 0; i < 3; i++)
		launch(route, 10 * route->kind + i, NULL, NULL);
	route_run(route);
	xputrace_resume();
	for (int run = 0; run < 5; run++)
		route_run(route);
	xputrace_pause();
	route_run(route);
}

SCENARIO(recorded_while_paused)
{
	for_each_route("", record_paused_and_replay);
}

/* Nobody reads the times of the paused run. The run after it is held up, so they are what its timers show. */
SCENARIO(run_in_a_pause)
{
	struct route route = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);
	ze_event_handle_t gate = plain_event();

	launch(&route, 10, NULL, gate);
	ZE(zeEventHostSignal(gate));
	route_run(&route);
	route_run(&route);
	xputrace_pause();
	route_run(&route);
	xputrace_resume();
	ZE(zeEventHostReset(gate));
	usleep(2000);
	route_submit(&route);
	usleep(100000);
	ZE(zeEventHostSignal(gate));
	route_wait(&route);
}

/* Lists whose runs cannot be told apart, and then one that can. Each flush is a pass of the harvester. */
SCENARIO(overlaps_and_then_none)
{
	struct route route = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);

	for (int round = 0; round < 6; round++) {
		for (int i = 0; i < 100; i++)
			launch(&route, 1, NULL, NULL);
		ZE(zeCommandListClose(route.list));
		ZE(zeCommandQueueExecuteCommandLists(
			route.queue, 2, (ze_command_list_handle_t[]){route.list, route.list}, NULL));
		route_wait(&route);
		route_clear(&route);
		for (int i = 0; i < 110; i++)
			xputrace_flush();
	}
	for (int i = 0; i < 100; i++)
		launch(&route, 2, NULL, NULL);
	route_run(&route);
}

/* With an argument, the window closes while the kernels still run. */
SCENARIO(window)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, 500, NULL, NULL);
	xputrace_resume();
	for (uint32_t i = 0; i < 10; i++)
		launch(&route, 20000 + i, NULL, NULL);
	if (!*argument(0))
		route_wait(&route);
	xputrace_pause();
	launch(&route, 501, NULL, NULL);
	route_wait(&route);
}

/* The program's own events must behave the same on both sides of a pause. */
static void wait_across_pauses(struct route *route)
{
	if (route->traits->is_recorded)
		return;

	struct event event = event_create(&gpu, EVENT_TIMESTAMP);

	for (uint32_t i = 0; i < 6; i++) {
		(i % 2 ? xputrace_pause : xputrace_resume)();
		launch(route, 100 + i, event.handle, NULL);
		(i % 4 < 2 ? xputrace_pause : xputrace_resume)();
		ZE(zeEventHostSynchronize(event.handle, FOREVER));
		event_report_timestamps(&gpu, &event, 100 + i);
		ZE(zeEventHostReset(event.handle));
	}
	route_wait(route);
}

SCENARIO(polls_between_pauses)
{
	ze_event_handle_t never = plain_event();

	for (int i = 0; i < 30; i++) {
		if (i % 10 == 0)
			xputrace_resume();
		REQUIRE(zeEventQueryStatus(never) == ZE_RESULT_NOT_READY);
		if (i % 10 == 9)
			xputrace_pause();
	}
}

SCENARIO(events_across_pauses)
{
	for_each_route("", wait_across_pauses);
}

SCENARIO(controlled_from_outside)
{
	run_kernel(10);
	ask_xputrace("pause");
	run_kernel(11);
	ask_xputrace("resume");
	run_kernel(12);
}

/* Asks for the status while a kernel waits. It is submitted in a pause, which an argument ends first. */
SCENARIO(unfinished_in_a_pause)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t gate = plain_event();

	xputrace_pause();
	launch(&route, 11, NULL, gate);
	if (*argument(0))
		xputrace_resume();
	ask_xputrace("status");
	ZE(zeEventHostSignal(gate));
	route_wait(&route);
}

/* Keeps what the file held when the flush returned. */
SCENARIO(flush)
{
	static char text[1 << 20];

	burst(&gpu, 20);
	if (*argument(0))
		ask_xputrace("flush");
	else
		xputrace_flush();

	FILE *trace = fopen("trace.json", "r");
	int kernels = 0;

	while (trace && fgets(text, sizeof text, trace))
		kernels += strstr(text, "\"cat\":\"kernel\"") != NULL;
	if (trace)
		fclose(trace);
	fact("flushed", "\"kernels\":%d", kernels);
}

SCENARIO(steps)
{
	for (uint32_t step = 0; step < 3; step++) {
		xputrace_range_push(step == 1 ? "Wanted Step" : "other");
		xputrace_range_push("inner");
		run_kernel(10 + step);
		xputrace_range_pop();
		xputrace_range_pop();
		run_kernel(20 + step);
	}
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static _Atomic double last_seen;

static void note_call(void *user, const struct xputrace_call *call)
{
	(void)user, (void)call;
	last_seen = seconds();
}

/* Launches until recording has begun and ended again, which a subscriber's silence shows. */
SCENARIO(until_window_closes)
{
	struct xputrace_subscriber watcher = {.version = XPUTRACE_API_VERSION, .on_end = note_call};
	uint32_t groups = 2;

	for (bool is_over = xputrace_subscribe(&watcher); !is_over; usleep(10000)) {
		double began = seconds();

		run_kernel(groups++);
		is_over = last_seen && last_seen < began;
	}
}
