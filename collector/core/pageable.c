#include "collector/core/pageable.h"

#include <sched.h>
#include <stdatomic.h>

#include "common/process_state.h"
#include "common/stamp.h"
#include "common/worker.h"

enum { NAP = XT_MILLISECOND / 4, YIELD_AFTER = 20 * XT_MILLISECOND, PATIENCE = 120 * XT_MILLISECOND };

static struct {
	atomic_uint calls;
	atomic_bool is_polling;        /* the harvester */
	atomic_uint polling_threads;   /* of the program's */
	atomic_bool is_overdue;        /* the harvester no longer waits for the current calls */
	_Atomic int64_t waiting_since; /* or 0 */
} gate XT_PROCESS_STATE;

void xt_pageable_begin(void)
{
	if (!gate.calls++)
		gate.is_overdue = false;
	while (gate.is_polling || gate.polling_threads)
		sched_yield();
}

void xt_pageable_end(void)
{
	gate.calls--;
}

bool xt_pageable_should_yield(void)
{
	int64_t since = gate.waiting_since;

	return since && !gate.calls && xt_clock_read(CLOCK_MONOTONIC) - since > YIELD_AFTER;
}

void xt_polls_begin(bool may_wait)
{
	for (gate.is_polling = true; may_wait && gate.calls && !gate.is_overdue; gate.is_polling = true) {
		int64_t now = xt_clock_read(CLOCK_MONOTONIC);

		gate.is_polling = false;
		if (!gate.waiting_since)
			gate.waiting_since = now;
		if (now - gate.waiting_since > PATIENCE)
			gate.is_overdue = true;
		else
			xt_nap(NAP);
	}
	atomic_store_explicit(&gate.waiting_since, 0, memory_order_relaxed);
}

void xt_polls_end(void)
{
	atomic_store_explicit(&gate.is_polling, false, memory_order_release);
}

bool xt_own_polls_begin(void)
{
	if (gate.calls)
		return false;
	gate.polling_threads++;
	if (!gate.calls)
		return true;
	xt_own_polls_end();
	return false;
}

void xt_own_polls_end(void)
{
	gate.polling_threads--;
}
