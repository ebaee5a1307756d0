/* Uses all of the header, as C and as C++, and prints what a program gets. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xputrace.h>

static uint64_t ticks;

static uint64_t now(void)
{
	return ticks += 1000;
}

static void visit(void *user, const struct xputrace_value *value)
{
	fprintf(stderr, "%p %s\n", user, value->name);
}

static void on_end(void *user, const struct xputrace_call *call)
{
	xputrace_walk_arguments(call, visit, user);
}

int main(void)
{
	struct xputrace_subscriber subscriber;
	struct xputrace_clock *clock;
	uint64_t time = 0;

	memset(&subscriber, 0, sizeof subscriber);
	subscriber.version = XPUTRACE_API_VERSION;
	subscriber.on_end = on_end;
	errno = EDOM;
	xputrace_range_push("range");
	xputrace_mark("mark");
	xputrace_pause();
	xputrace_resume();
	xputrace_flush();
	xputrace_range_pop();
	clock = xputrace_clock_register(now);
	if (errno != EDOM || dlerror())
		return 1;
	printf("id %u\n", xputrace_function_id("zeInit"));
	printf("timestamp %d, clock %d\n", !!xputrace_timestamp(), !!clock);
	printf("convert %d\n", xputrace_convert_time(clock, now(), clock, &time));
	printf("ticks %d\n", xputrace_ticks_to_time(&time, 0, clock, &time) +
				     xputrace_time_to_ticks(clock, 0, &time, &time));
	printf("subscribe %d\n", xputrace_subscribe(&subscriber));
	return 0;
}
