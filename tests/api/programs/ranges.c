/* Ranges and marks. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <xputrace.h>

#include "route.h"
#include "tests/api/programs/control.h"

static void launch_in_ranges(struct route *route)
{
	char name[32];

	snprintf(name, sizeof name, "%s", route->traits->name);
	xputrace_range_push(name);
	memset(name, 'x', sizeof name - 1);
	launch(route, 10, NULL, NULL);
	xputrace_range_push("inner");
	launch(route, 21, NULL, NULL);
	barrier(route);
	route_submit(route);
	xputrace_range_pop();
	xputrace_mark("submitted");
	xputrace_range_pop();
	route_wait(route);
}

SCENARIO(ranges)
{
	for_each_route("", launch_in_ranges);
}

static void *annotate_at_random(void *argument)
{
	unsigned seed = *(unsigned *)argument;
	struct gpu own = gpu_open(devices[seed % device_count], NULL);
	struct route routes[] = {route_open(&own, ROUTE_IN_ORDER), route_open(&own, ROUTE_OUT_OF_ORDER)};
	uint32_t first_size = 1 + 40 * (seed % 4);

	for (int step = 0, depth = 0; step < 300; step++) {
		int action = rand_r(&seed) % 4;
		char name[48];

		snprintf(name, sizeof name, "%.*s%d", rand_r(&seed) % 20, "a name of any length", step);
		if (action == 0 && depth < 4) {
			xputrace_range_push(name);
			depth++;
		} else if (action == 1) {
			xputrace_range_pop();
			depth -= depth > 0;
		} else {
			launch(&routes[action % 2], first_size + rand_r(&seed) % 40, NULL, NULL);
		}
	}
	for (size_t i = 0; i < COUNT(routes); i++)
		route_wait(&routes[i]);
	return NULL;
}

/* The threads pop more than they pushed, and end with ranges open. */
SCENARIO(random_ranges)
{
	pthread_t threads[3];
	unsigned seeds[COUNT(threads)];

	for (size_t i = 0; i < COUNT(threads); i++) {
		seeds[i] = 4 * strtoul(argument(0), NULL, 10) + i;
		REQUIRE(!pthread_create(&threads[i], NULL, annotate_at_random, &seeds[i]));
	}
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
}

static void *annotate_only(void *name)
{
	xputrace_range_push(name);
	xputrace_range_pop();
	return NULL;
}

static void annotate_in_thread(char *name)
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, annotate_only, name));
	pthread_join(thread, NULL);
}

BARE_SCENARIO(ranges_around_start_and_exit)
{
	errno = EDOM;
	annotate_only("early");
	xputrace_mark("early mark");
	REQUIRE(errno == EDOM);
	annotate_in_thread("early thread");
	xputrace_range_push("never popped");
	if (*argument(0))
		return;
	find_devices();
	gpu = gpu_open(devices[0], NULL);
	annotate_in_thread("late thread");
	burst(&gpu, 2);
}

SCENARIO(odd_ranges)
{
	static char long_name[10000];

	annotate_only(NULL);
	annotate_only("quote \" newline \n stray \xff");
	annotate_only(memset(long_name, 'n', sizeof long_name - 1));
	xputrace_range_push("outermost");
	for (int i = 0; i < 1000; i++)
		xputrace_range_push("deep");
	for (int i = 0; i < 1000; i++)
		xputrace_range_pop();
	burst(&gpu, 1);
	xputrace_range_pop();
}

SCENARIO(polls_across_ranges)
{
	ze_event_handle_t never = plain_event();

	for (int i = 0; i < 30; i++) {
		if (i == 10)
			xputrace_range_push("polling");
		if (i == 20)
			xputrace_range_pop();
		REQUIRE(zeEventQueryStatus(never) == ZE_RESULT_NOT_READY);
	}
}

/* The child forks inside the range, and with an argument while paused. */
SCENARIO(fork_in_range)
{
	int status;

	xputrace_range_push("step");
	burst(&gpu, 2);
	if (*argument(0))
		xputrace_pause();
	if (fork() == 0) {
		find_devices();
		gpu = gpu_open(devices[0], NULL);
		burst(&gpu, 3);
		xputrace_range_pop();
		_exit(0);
	}
	REQUIRE(wait(&status) > 0 && status == 0);
	xputrace_range_pop();
}

BARE_SCENARIO(many_early_ranges)
{
	for (int i = 0; i < 100000; i++)
		annotate_only("early");
	find_devices();
}

/* The argument is a library that plays the SYCL runtime. */
SCENARIO(runtime_in_range)
{
	void (*run_runtime)(void (*)(uint32_t)) = dlsym(dlopen(argument(0), RTLD_NOW), "run_runtime");

	xputrace_range_push("solve");
	run_runtime(run_kernel);
	xputrace_range_pop();
	REQUIRE(!getenv("XPTI_SUBSCRIBERS"));
}

/* long_range LISTS LAUNCHES: one range over that many lists, each gone before the next, among short ones. */
SCENARIO(long_range)
{
	xputrace_range_push("whole");
	for (int list = 0; list < (int)strtol(argument(0), NULL, 10); list++) {
		struct route route = route_open(&gpu, ROUTE_IN_ORDER);

		for (int i = 0; i < (int)strtol(argument(1), NULL, 10); i++) {
			if (i % 2)
				xputrace_range_push("short");
			launch(&route, 10 + i % 2, NULL, NULL);
			if (i % 2)
				xputrace_range_pop();
		}
		route_wait(&route);
		ZE(zeCommandListDestroy(route.list));
	}
	xputrace_range_pop();
}
