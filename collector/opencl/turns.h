/* Keeps the harvester off an object of the driver's while the program's calls use it. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "common/stamp.h"

/* All zero to begin with, and again when nobody uses the object. */
struct xt_turns {
	atomic_uint calls;
	atomic_bool is_harvesters;
};

/* Waits for the one call that the harvester may be making. It gives up in the end, since that call may need a
 * lock that this thread holds. */
static inline void xt_turns_begin_call(struct xt_turns *turns)
{
	enum { PATIENCE = 100 * XT_MILLISECOND };

	turns->calls++;
	if (!turns->is_harvesters)
		return;

	int64_t end = xt_clock_read(CLOCK_MONOTONIC) + PATIENCE;

	while (turns->is_harvesters && xt_clock_read(CLOCK_MONOTONIC) < end)
		sched_yield();
}

static inline void xt_turns_end_call(struct xt_turns *turns)
{
	turns->calls--;
}

static inline void xt_turns_give_back(struct xt_turns *turns)
{
	atomic_store_explicit(&turns->is_harvesters, false, memory_order_release);
}

/* The harvester's. Returns false if a call is using the object. */
static inline bool xt_turns_take(struct xt_turns *turns)
{
	if (turns->calls)
		return false;
	turns->is_harvesters = true;
	if (!turns->calls)
		return true;
	xt_turns_give_back(turns);
	return false;
}
