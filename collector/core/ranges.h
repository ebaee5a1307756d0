/* The ranges that are open on each thread. They work once the session is prepared, so also before tracing has
 * started. */
#pragma once

#include "collector/core/thread.h"
#include "common/inlining.h"

/* Whose a range is. A source range is not drawn: its name is the `source` of the commands appended in it. */
enum { XT_OWNER_PROGRAM, XT_OWNER_SOURCE, XT_FIRST_FREE_OWNER };

void xt_range_push(const char *name, uint64_t owner);

/* Ends the owner's innermost range, if it has one. Slices must nest, so others' ranges that began inside it
 * are cut in two at this point. */
void xt_range_pop(uint64_t owner);

void xt_range_mark(const char *name);

/* Before a slice begins that will hold calls: the polls so far must not be folded with those inside it. */
static inline void xt_end_polls(void)
{
	struct xt_thread *thread = xt_self ?: xt_self_aside;

	if (thread && thread->has_polled) {
		thread->has_polled = false;
		xt_buffer_add_header(&thread->buffer, (struct xt_record){.type = XT_RECORD_POLLS_END});
	}
}

/* Pops all of this thread's ranges. */
void xt_ranges_end(void);

extern _Thread_local struct xt_ranges *xt_own_ranges
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

uint64_t xt_ranges_declare(void);

/* The id of the innermost open range, which the writer is told of if it has not been; or 0. */
static inline uint64_t xt_range_enclosing(void)
{
	return XT_SELDOM(xt_own_ranges) ? xt_ranges_declare() : 0;
}

/* That many commands have been submitted inside the innermost range. */
void xt_range_count_commands(uint32_t count);

/* Once tracing has started: hands over the ranges that ended before. */
void xt_ranges_hand_over_early(struct xt_thread *thread);

/* The ranges stay open in the child, whose trace has not heard of them. */
void xt_ranges_after_fork(void);
