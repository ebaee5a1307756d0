/* Stands in for the XPTI framework by its file's name and for the Unified Runtime by its soname, and tells a
 * subscriber of a fixed series of calls and tasks. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TASK_BEGIN = 10, TASK_END = 11, CALL_BEGIN = 28, CALL_END = 29, POINTS };

typedef void callback_fn(uint16_t point, void *parent, const void *event, uint64_t instance,
			 const void *data);

static callback_fn *callbacks[POINTS];

uint8_t xptiRegisterStream(const char *name)
{
	return (uint8_t)*name;
}

int xptiRegisterCallback(uint8_t stream, uint16_t point, callback_fn *callback)
{
	if (stream == (point >= CALL_BEGIN ? 'u' : 's'))
		callbacks[point] = callback;
	return 0;
}

const void *xptiQueryPayload(const void *event)
{
	return event;
}

int urPrintFunctionParams(uint32_t function, const char *arguments, char *text, size_t room, size_t *size)
{
	(void)function;
	*size = (size_t)snprintf(text, room, "%s", arguments) + 1;
	return *size > room;
}

int urPrintResult(uint32_t result, char *text, size_t room, size_t *size)
{
	return urPrintFunctionParams(0, result == 1 ? "UR_RESULT_ERROR_INVALID_OPERATION" : "", text, room,
				     size);
}

static void notify(uint16_t point, const void *event, const void *data)
{
	if (callbacks[point])
		callbacks[point](point, NULL, event, 0, data);
}

static void notify_call(uint16_t point, const char *name, const char *arguments, uint32_t result)
{
	const void *call[] = {NULL, name, arguments, &result};

	notify(point, NULL, call);
}

static void begin_task(const char *file, uint32_t line)
{
	const struct {
		const char *name, *stack, *file;
		uint32_t line;
	} place = {"kernel", NULL, file, line};

	notify(TASK_BEGIN, &place, NULL);
}

void run_runtime(void (*run_kernel)(uint32_t groups))
{
	static char too_long[20000] = ".list = ";
	const char *name = getenv("XPTI_SUBSCRIBERS");
	void *subscriber = name && getenv("XPTI_TRACE_ENABLE") ? dlopen(name, RTLD_LAZY) : NULL;
	void (*init)(int, int, const char *, const char *) =
		subscriber ? dlsym(subscriber, "xptiTraceInit") : NULL;

	for (int i = 0; init && i < 3; i++)
		init(1, 0, "1.0", (const char *[]){"sycl", "ur.call", "another"}[i]);
	begin_task("first.cpp", 7);
	notify_call(CALL_BEGIN, "urLaunch", NULL, 0);
	run_kernel(10);
	notify_call(CALL_END, "urLaunch", ".count = 3, .desc = 0x10 ({.a = 1, .b = {2, 3}}), .last = nullptr",
		    0);
	begin_task("second.cpp", 9);
	run_kernel(11);
	notify(TASK_END, NULL, NULL);
	begin_task(NULL, 9);
	begin_task("<unknown-file>", UINT32_MAX);
	run_kernel(12);
	notify(TASK_END, NULL, NULL);
	notify_call(CALL_BEGIN, "urFail", NULL, 0);
	notify_call(CALL_END, "urFail", (const char *)1, 1);
	memset(too_long + strlen(too_long), 'x', sizeof too_long / 2);
	notify_call(CALL_BEGIN, "urLong", NULL, 0);
	notify_call(CALL_END, "urLong", too_long, 0);
}
