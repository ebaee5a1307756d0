/* Programs with one habit each, for the reports to find. A launch of N groups lasts N microseconds. */
#include <signal.h>

#include "include/xputrace.h"
#include "tests/scenarios/programs/route.h"

static unsigned number(unsigned index)
{
	return (unsigned)strtoul(argument(index), NULL, 10);
}

/* launches COUNT GROUPS WAIT_EVERY */
SCENARIO(launches)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	unsigned count = number(0), groups = number(1), wait_every = number(2);

	for (unsigned i = 1; i <= count; i++) {
		launch(&route, groups, NULL, NULL);
		if (i % wait_every == 0 || i == count)
			route_wait(&route);
	}
	route_close(&route);
	gpu_close(&gpu);
}

/* builds COUNT: builds the module that many more times. The first build's buffer is never freed. */
SCENARIO(builds)
{
	for (unsigned i = number(0); i > 0; i--) {
		struct gpu again = gpu_open(devices[0], gpu.context);

		gpu_close(&again);
	}
	burst(&gpu, 1);
}

/* steps: three ranges, each with a kernel of its own and one in an inner range. */
SCENARIO(steps)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (int step = 0; step < 3; step++) {
		xputrace_range_push("step");
		launch(&route, 100, NULL, NULL);
		xputrace_range_push("inner");
		launch(&route, 301, NULL, NULL);
		xputrace_range_pop();
		xputrace_range_pop();
	}
	route_wait(&route);
}

/* crash: dies with a kernel in flight. */
SCENARIO(crash)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, 2, NULL, NULL);
	route_wait(&route);
	launch(&route, 10000000, NULL, NULL);
	raise(SIGKILL);
}

/* polls POLLS LAUNCHES */
SCENARIO(polls)
{
	ze_event_pool_desc_t pool_desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
					  .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
					  .count = 1};
	ze_event_pool_handle_t pool;
	ze_event_handle_t never_signalled;

	ZE(zeEventPoolCreate(gpu.context, &pool_desc, 0, NULL, &pool));
	ZE(zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC}, &never_signalled));
	for (unsigned i = number(0); i > 0; i--)
		REQUIRE(zeEventQueryStatus(never_signalled) == ZE_RESULT_NOT_READY);

	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (unsigned i = number(1); i > 0; i--) {
		launch(&route, 1 + i % 2, NULL, NULL);
		if (i % 256 == 1)
			route_wait(&route);
	}
}
