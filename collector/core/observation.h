/* Shows a call to its subscribers. */
#pragma once

#include "collector/core/call.h"
#include "collector/core/subscribers.h"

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

/* Its arguments, by the same capture and decoders as the trace's. */
void xt_walk_arguments(const struct xt_observation *observation,
		       void (*visit)(void *user, const struct xputrace_value *value), void *user);
