/* The slices on a program's threads. */
#pragma once

#include "writer/trace.h"

/* A slice between these stamps, without values so far. */
static inline __attribute__((always_inline)) struct xt_trace_event
xt_thread_slice(struct xt_trace *trace, uint32_t tid, struct xt_text category, struct xt_text name,
		struct xt_span stamps)
{
	return (struct xt_trace_event){
		.phase = XT_PHASE_SLICE,
		.category = category,
		.name = name,
		.pid = (uint32_t)trace->region->pid,
		.tid = tid,
		.start = xt_trace_time(trace, stamps.start),
		.end = xt_trace_time(trace, stamps.end > stamps.start ? stamps.end : stamps.start),
		.values = trace->values.items,
		.values_end = trace->values.items,
	};
}

/* Returns as xt_add_record does. */
bool xt_add_call(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record);

void xt_add_polls(struct xt_trace *trace, const struct xt_thread_slot *thread,
		  const struct xt_polls_record *polls);

void xt_add_list_part(struct xt_trace *trace, const struct xt_thread_slot *thread,
		      const struct xt_record *record);

/* Adds the records from `at` on for as long as they are calls that follow each other as they have before,
 * which is what most records are. None of them needs a commit. Returns where it stopped. */
const char *xt_add_repeated_calls(struct xt_trace *trace, const struct xt_thread_slot *thread, const char *at,
				  const char *end);

void xt_add_overhead(struct xt_trace *trace, struct xt_thread_slot *thread,
		     const struct xt_overhead_record *record);

/* For a process that has died: writes the call that the thread was in, if any, as lasting until `end`. */
void xt_add_open_call(struct xt_trace *trace, struct xt_thread_slot *thread, int64_t end);
