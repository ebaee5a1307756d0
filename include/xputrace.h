/* xputrace's interface for programs and tools, in C or C++. There is nothing to link: each function finds the
 * tracer at run time, and does nothing if the program runs without it. All are safe to call from any thread.
 */
#ifndef XPUTRACE_H
#define XPUTRACE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern "C" {
#endif

/* Changes whenever a structure below does. */
#define XPUTRACE_API_VERSION 1

/* A tool's own clock. Where one is asked for, NULL stands for the trace's. */
struct xputrace_clock;

/* A Level Zero call, valid until the callback returns. */
struct xputrace_call {
	uint32_t id; /* xputrace_function_id(name), which is the same in every build */
	uint32_t thread;
	const char *name;
	const void *arguments; /* laid out as a structure with the function's parameters for members */
	uint64_t time;         /* on the subscriber's clock */
	uint64_t *scratch;     /* zero at the beginning, and the subscriber's own until the end */
	/* The rest is set at the end only. */
	uint32_t has_ended;
	uint32_t result;      /* a ze_result_t or a cl_int; UINT32_MAX if OpenCL returned no object */
	uint64_t correlation; /* of the records of the work that it submitted, or 0 */
};

enum xputrace_value_kind {
	XPUTRACE_UNSIGNED,
	XPUTRACE_SIGNED,
	XPUTRACE_REAL,
	XPUTRACE_BOOL,
	XPUTRACE_ADDRESS, /* a handle, or a pointer that was not followed */
	XPUTRACE_SYMBOL,  /* the name of an enumerator, or those of flags joined by '|' */
	XPUTRACE_TEXT,
	XPUTRACE_STRUCT, /* its fields follow, up to the matching XPUTRACE_END */
	XPUTRACE_ARRAY,
	XPUTRACE_END
};

struct xputrace_value {
	const char *name; /* NULL for an array's element and an end */
	enum xputrace_value_kind kind;
	uint64_t number; /* for XPUTRACE_SIGNED, cast it to int64_t */
	double real;
	const char *text; /* not terminated */
	size_t text_length;
};

struct xputrace_metric {
	const char *name;
	int32_t tile; /* -1 for the whole kernel */
	double value;
};

enum xputrace_record_kind { XPUTRACE_KERNEL, XPUTRACE_COPY, XPUTRACE_FILL, XPUTRACE_BARRIER };

/* A finished device command, valid until the callback returns. Times are on the subscriber's clock. */
struct xputrace_record {
	enum xputrace_record_kind kind;
	int32_t device;
	uint32_t stream;
	const char *name;
	uint64_t id, correlation;
	uint64_t submitted, start, end;
	uint32_t grid[3], block[3]; /* of a kernel */
	uint64_t bytes;             /* of a copy or fill */
	const struct xputrace_metric *metrics;
	size_t metric_count;
};

/* Any callback may be NULL. Level Zero calls that a callback makes are not traced. */
struct xputrace_subscriber {
	uint32_t version; /* XPUTRACE_API_VERSION */
	void *user;
	const char *calls; /* those for on_begin and on_end, written as for XPUTRACE_CALLS; NULL for all */
	struct xputrace_clock *clock;
	/* On the calling thread. */
	void (*on_begin)(void *user, const struct xputrace_call *call);
	void (*on_end)(void *user, const struct xputrace_call *call);
	/* On a thread of the tracer's, one batch at a time, for work submitted since the subscription. */
	void (*on_records)(void *user, const struct xputrace_record *records, size_t count);
	/* When the program returns from main or calls exit. All records have been delivered by then, and only
	 * a call that another thread is just making can still be reported. */
	void (*on_finish)(void *user);
};

/* A library that is named in XPUTRACE_SUBSCRIBERS defines this. It is called before the first Level Zero
 * call, and may return NULL to decline. */
__attribute__((visibility("default"))) const struct xputrace_subscriber *xputrace_subscriber_open(void);

/* The 32-bit FNV-1a hash of a function's name. */
static inline uint32_t xputrace_function_id(const char *name)
{
	uint32_t hash = 2166136261u;

	while (*name)
		hash = (hash ^ (unsigned char)*name++) * 16777619u;
	return hash;
}

#ifdef XPUTRACE_IMPLEMENTATION
#define XPUTRACE_FUNCTION(type, name, parameters, arguments, untraced)                                       \
	__attribute__((visibility("default"))) type name parameters;
#define XPUTRACE_PROCEDURE(name, parameters, arguments) XPUTRACE_FUNCTION(void, name, parameters, , )
#else
#include <dlfcn.h>

static inline void *xputrace_find_(void **cache, const char *name)
{
	void *found = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (!found) {
		found = dlsym(NULL, name);
		if (!found && dlerror())
			found = cache;
		__atomic_store_n(cache, found, __ATOMIC_RELAXED);
	}
	return found == cache ? NULL : found;
}

#define XPUTRACE_TARGET_(name)                                                                               \
	static void *cache;                                                                                  \
	__typeof__(name) *target = __extension__(__typeof__(name) *) xputrace_find_(&cache, #name)
#define XPUTRACE_FUNCTION(type, name, parameters, arguments, untraced)                                       \
	static inline type name parameters                                                                   \
	{                                                                                                    \
		XPUTRACE_TARGET_(name);                                                                      \
		return target ? target arguments : (untraced);                                               \
	}
#define XPUTRACE_PROCEDURE(name, parameters, arguments)                                                      \
	static inline void name parameters                                                                   \
	{                                                                                                    \
		XPUTRACE_TARGET_(name);                                                                      \
		if (target)                                                                                  \
			target arguments;                                                                    \
	}
#endif

/* clang-format off */

/* Ranges nest on the calling thread, and the device work submitted inside one belongs to it. Names are copied. */
XPUTRACE_PROCEDURE(xputrace_range_push, (const char *name), (name))
XPUTRACE_PROCEDURE(xputrace_range_pop, (void), ())
XPUTRACE_PROCEDURE(xputrace_mark, (const char *name), (name))

/* For the whole process. Work that was submitted before a pause is still timed. */
XPUTRACE_PROCEDURE(xputrace_pause, (void), ())
XPUTRACE_PROCEDURE(xputrace_resume, (void), ())

/* Returns once all finished work is in the file and has reached the subscribers. */
XPUTRACE_PROCEDURE(xputrace_flush, (void), ())

/* Now, in nanoseconds on the trace's clock: base_ns + 1000 * ts. Without the tracer, 0. */
XPUTRACE_FUNCTION(uint64_t, xputrace_timestamp, (void), (), 0)

/* Makes a clock of a function with any epoch and rate, which any thread may then call until the process ends. Takes
 * about 2 ms. NULL if the function does not advance within 50 ms, or there is no tracer. */
XPUTRACE_FUNCTION(struct xputrace_clock *, xputrace_clock_register, (uint64_t (*now)(void)), (now), NULL)

/* These three return 0, or else -1: there is no tracer, the time is from before one of the clocks was registered, or
 * the device is not traced. `device` is a ze_device_handle_t. Ticks wrap, so they are taken to be the latest ones that
 * are not in the future. */
XPUTRACE_FUNCTION(int, xputrace_convert_time,
	(struct xputrace_clock *from, uint64_t time, struct xputrace_clock *to, uint64_t *converted),
	(from, time, to, converted), -1)
XPUTRACE_FUNCTION(int, xputrace_ticks_to_time,
	(void *device, uint64_t ticks, struct xputrace_clock *to, uint64_t *time), (device, ticks, to, time), -1)
XPUTRACE_FUNCTION(int, xputrace_time_to_ticks,
	(struct xputrace_clock *from, uint64_t time, void *device, uint64_t *ticks), (from, time, device, ticks), -1)

/* Copies the description. Returns 0, or -1: without the tracer, or after a message that names what is wrong. */
XPUTRACE_FUNCTION(int, xputrace_subscribe, (const struct xputrace_subscriber *subscriber), (subscriber), -1)

/* Inside on_begin or on_end: visits the call's arguments in order, decoded as in the trace. */
XPUTRACE_PROCEDURE(xputrace_walk_arguments,
	(const struct xputrace_call *call, void (*visit)(void *user, const struct xputrace_value *value), void *user),
	(call, visit, user))

/* clang-format on */

#ifdef __cplusplus
}
#pragma GCC diagnostic pop
#endif

#endif
