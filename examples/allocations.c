/* A subscriber that prints each allocation with its numeric arguments and its duration, without knowing the
 * parameters of any function.
 *
 *   cc -shared -fPIC allocations.c -o allocations.so
 *   xputrace run --subscribers ./allocations.so -- ./program
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xputrace.h>

enum { LINE_SIZE = 512 };

static void add_number(void *user, const struct xputrace_value *value)
{
	char *line = (char *)user;
	size_t used = strlen(line);

	if (value->kind == XPUTRACE_UNSIGNED && value->name)
		snprintf(line + used, LINE_SIZE - used, " %s=%" PRIu64, value->name, value->number);
}

static void begin(void *user, const struct xputrace_call *call)
{
	(void)user;
	*call->scratch = call->time;
}

static void end(void *user, const struct xputrace_call *call)
{
	char line[LINE_SIZE] = "";

	(void)user;
	xputrace_walk_arguments(call, add_number, line);
	fprintf(stderr, "%s%s: %s after %" PRIu64 " ns\n", call->name, line, call->result ? "failed" : "done",
		call->time - *call->scratch);
}

const struct xputrace_subscriber *xputrace_subscriber_open(void)
{
	static const struct xputrace_subscriber subscriber = {
		.version = XPUTRACE_API_VERSION, .calls = "zeMemAlloc*", .on_begin = begin, .on_end = end};

	return &subscriber;
}
