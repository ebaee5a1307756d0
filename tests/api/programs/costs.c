/* costs measure WORKLOAD COUNT: prints the nanoseconds of the thread's processor time for one operation. */
#include <xputrace.h>

#include "common/stamp.h"
#include "route.h"

static struct route route;

static void range(void)
{
	xputrace_range_push("aten::convolution");
	xputrace_range_pop();
}

static void timestamp(void)
{
	xputrace_timestamp();
}

static void call(void)
{
	zeKernelSetArgumentValue(gpu.kernels[0], 2, sizeof(float), &(float){2});
}

static void launch_one(void)
{
	static unsigned count;

	launch(&route, 1, NULL, NULL);
	if (++count % 256 == 0)
		route_wait(&route);
}

static void launch_in_range(void)
{
	xputrace_range_push("aten::convolution");
	launch_one();
	xputrace_range_pop();
}

static void ignore(void *user, const struct xputrace_call *seen)
{
	(void)user, (void)seen;
}

/* A further argument names the calls to subscribe to. */
SCENARIO(measure)
{
	static const char *const names[] = {"range", "timestamp", "call", "launch", "launch_in_range"};
	static void (*const operations[])(void) = {range, timestamp, call, launch_one, launch_in_range};
	void (*operation)(void) = operations[choice(0, names, COUNT(names))];
	long count = strtol(argument(1), NULL, 10);

	if (*argument(2))
		xputrace_subscribe(&(struct xputrace_subscriber){.version = XPUTRACE_API_VERSION,
								 .calls = argument(2),
								 .on_begin = ignore,
								 .on_end = ignore});
	route = route_open(&gpu, ROUTE_IN_ORDER);

	int64_t began = xt_clock_read(CLOCK_THREAD_CPUTIME_ID);

	for (long i = 0; i < count; i++)
		operation();
	printf("%f\n", (double)(xt_clock_read(CLOCK_THREAD_CPUTIME_ID) - began) / (double)count);
	route_wait(&route);
}
