/* The ranges that are open on each thread. They work before tracing has started, too. */
#pragma once

#include "collector/thread.h"

void xt_range_push(const char *name);

/* Does nothing if no range is open. */
void xt_range_pop(void);

void xt_range_mark(const char *name);

/* Pops all of this thread's ranges. */
void xt_ranges_end(void);

extern _Thread_local struct xt_ranges *xt_own_ranges
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

uint64_t xt_ranges_declare(void);

/* The id of the innermost open range, which the writer is told of if it has not been; or 0. */
static inline uint64_t xt_range_enclosing(void)
{
	return xt_own_ranges ? xt_ranges_declare() : 0;
}

/* That many commands have been submitted inside the innermost range. */
void xt_range_count_commands(uint32_t count);

/* Once tracing has started: hands over the ranges that ended before. */
void xt_ranges_hand_over_early(struct xt_thread *thread);

/* The ranges stay open in the child, whose trace has not heard of them. */
void xt_ranges_after_fork(void);
