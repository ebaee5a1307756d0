/* The tools that are called back for Level Zero calls and for finished device work. */
#pragma once

#define XPUTRACE_IMPLEMENTATION
#include "include/xputrace.h"

#include "collector/core/call.h"

enum { XT_MAX_SUBSCRIBERS = 32 };

/* `origin` names it in a message. Returns 0 or -1. */
int xt_subscribers_add(const struct xputrace_subscriber *tool, const char *origin);

/* Opens the libraries that XPUTRACE_SUBSCRIBERS names. */
void xt_subscribers_load(void);

/* Tells each that the program is ending, and calls none of them again. */
void xt_subscribers_finish(void);

/* One call as its subscribers see it. */
struct xt_observation {
	struct xputrace_call view;
	const struct xt_call *call;
	uint32_t subscribers; /* a bit for each, fixed at the beginning so that none gets only an end */
	uint64_t capacity;
	uint64_t scratch[XT_MAX_SUBSCRIBERS];
};

void xt_observe_begin(struct xt_observation *observation, const struct xt_call *call, uint64_t capacity);

void xt_observe_end(struct xt_observation *observation, uintptr_t result);

/* On the harvester: hands these records to the subscribers that want them. */
void xt_subscribers_deliver(const struct xt_work_record *const *records, size_t count);

extern atomic_bool xt_records_are_wanted __attribute__((visibility("hidden")));
