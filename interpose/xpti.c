/* The SYCL layer: a subscriber to XPTI, through which the Unified Runtime under SYCL reports its calls, and
 * SYCL the place in the source that each command comes from. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "collector/core/libraries.h"
#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "collector/core/runtime_calls.h"
#include "collector/core/session.h"
#include "common/message.h"
#include "common/stamp.h"

#define EXPORT __attribute__((visibility("default")))

enum { MAX_DEPTH = 8 };

/* XPTI's binary interface, as far as it is used here. */
enum trace_point { TASK_BEGIN = 10, TASK_END = 11, CALL_BEGIN = 28, CALL_END = 29 };

#define UNKNOWN_LINE UINT32_MAX

struct place {
	const char *name, *stack, *file;
	uint32_t line, column;
};

struct runtime_call {
	uint32_t function;
	const char *name;
	const void *arguments;
	const uint32_t *result;
};

typedef void callback_fn(uint16_t point, void *parent, void *event, uint64_t instance, const void *data);

static struct {
	uint8_t (*find_stream)(const char *name);
	int (*subscribe)(uint8_t stream, uint16_t point, callback_fn *callback);
	const struct place *(*find_place)(void *event);
} framework;

/* The runtime's own printers, so that any version's calls are decoded. Each returns 0 if the text fits. */
static struct {
	int (*arguments)(uint32_t function, const void *arguments, char *text, size_t room, size_t *size);
	int (*result)(uint32_t result, char *text, size_t room, size_t *size);
} printers;

static _Thread_local struct {
	uint32_t depth;
	int64_t starts[MAX_DEPTH]; /* 0 for a call that began while paused */
} open_calls __attribute__((tls_model("initial-exec")));

static void on_call_begin(uint16_t point, void *parent, void *event, uint64_t instance, const void *data)
{
	(void)point, (void)parent, (void)event, (void)instance, (void)data;
	xt_session_prepare();
	xt_end_polls();
	if (open_calls.depth < MAX_DEPTH)
		open_calls.starts[open_calls.depth] = xt_is_idle ? 0 : xt_stamp();
	open_calls.depth++;
}

/* The printer follows pointers, which only a call that succeeded vouches for. Returns the text's end. */
static char *describe(char *text, const void *data)
{
	const struct runtime_call *call = data;
	bool has_failed = call->result && *call->result;
	char *value = has_failed ? stpcpy(text, ".result = ") : text;
	size_t room = XT_MAX_RUNTIME_ARGUMENTS - (size_t)(value - text), size;
	int error = !printers.arguments || !printers.result ? -1
		    : has_failed ? printers.result(*call->result, value, room, &size)
				 : printers.arguments(call->function, call->arguments, value, room, &size);

	if (error && has_failed)
		snprintf(value, room, "%u", *call->result);
	else if (error)
		*value = '\0';
	return value + strnlen(value, room - 1);
}

static void on_call_end(uint16_t point, void *parent, void *event, uint64_t instance, const void *data)
{
	(void)point, (void)parent, (void)event, (void)instance;
	if (!open_calls.depth || --open_calls.depth >= MAX_DEPTH || !open_calls.starts[open_calls.depth])
		return;

	int saved_errno = errno;

	xt_runtime_call_record(((const struct runtime_call *)data)->name, open_calls.starts[open_calls.depth],
			       describe, data);
	errno = saved_errno;
}

/* A task that an exception has left without its end is ended by the next. */
static void on_task(uint16_t point, void *parent, void *event, uint64_t instance, const void *data)
{
	int saved_errno = errno;
	const struct place *place = point == TASK_BEGIN && event ? framework.find_place(event) : NULL;
	char source[PATH_MAX];

	(void)parent, (void)instance, (void)data;
	xt_range_pop(XT_OWNER_SOURCE);
	if (place && place->file && *place->file && place->line && place->line != UNKNOWN_LINE) {
		snprintf(source, sizeof source, "%s:%u", place->file, place->line);
		xt_range_push(source, XT_OWNER_SOURCE);
	}
	errno = saved_errno;
}

static void *find(const char *loaded_library, const char *name)
{
	void *library = dlopen(loaded_library, RTLD_LAZY | RTLD_NOLOAD);
	void *found = library ? xt_next_dlsym()(library, name) : NULL;

	if (library)
		dlclose(library);
	if (!found)
		xt_warn("the SYCL layer is incomplete: cannot find %s in %s", name, loaded_library);
	dlerror();
	return found;
}

static bool bind_framework(const void *code)
{
	Dl_info place;

	if (!framework.find_place && dladdr(code, &place)) {
		framework.find_stream = find(place.dli_fname, "xptiRegisterStream");
		framework.subscribe = find(place.dli_fname, "xptiRegisterCallback");
		framework.find_place = find(place.dli_fname, "xptiQueryPayload");
	}
	return framework.find_stream && framework.subscribe && framework.find_place;
}

/* The framework calls this for each stream of notifications that comes into being. */
EXPORT void xptiTraceInit(unsigned major, unsigned minor, const char *version, const char *stream)
{
	(void)major, (void)minor, (void)version;
	if (!stream || !bind_framework(__builtin_return_address(0)))
		return;
	if (!strcmp(stream, "ur.call")) {
		printers.arguments = find("libur_loader.so.0", "urPrintFunctionParams");
		printers.result = find("libur_loader.so.0", "urPrintResult");
		framework.subscribe(framework.find_stream(stream), CALL_BEGIN, on_call_begin);
		framework.subscribe(framework.find_stream(stream), CALL_END, on_call_end);
	} else if (!strcmp(stream, "sycl")) {
		framework.subscribe(framework.find_stream(stream), TASK_BEGIN, on_task);
		framework.subscribe(framework.find_stream(stream), TASK_END, on_task);
	}
}

/* The framework accepts no subscriber without this. */
EXPORT void xptiTraceFinish(const char *stream)
{
	(void)stream;
}
