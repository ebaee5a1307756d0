/* Ranges: a slice on their thread, and one over the device work that was submitted inside them. */
#pragma once

#include "writer/trace.h"

/* For the records of ranges, source ranges and marks. */
void xt_add_range(struct xt_trace *trace, const struct xt_thread_slot *thread,
		  const struct xt_record *record);

/* The range with this id, or NULL. */
struct xt_range *xt_range_find(struct xt_trace *trace, uint64_t id);

/* Puts the `range` and the `source` of a command that was submitted in this range, where it has them. */
struct xt_value *xt_put_range(struct xt_value *at, const struct xt_range *range, const struct xt_work *work);

/* Counts one of the range's commands, whose slice is NULL if it was lost. The last one frees the range.
 * Overwrites trace->values. */
void xt_range_add_work(struct xt_trace *trace, struct xt_range *range, const struct xt_work *work,
		       const struct xt_span *slice);

/* Writes what the ranges cover on a stream that takes no more work, so that a long range holds only live
 * streams. */
void xt_ranges_end_stream(struct xt_trace *trace, uint32_t stream);

/* Writes the ranges that are still open or still wait for work. */
void xt_ranges_finish(struct xt_trace *trace);

/* Drops them instead. */
void xt_ranges_forget(struct xt_trace *trace);
