/* The device time of all that was submitted during each range: by its own thread, and by threads that were
 * in no range. A range reaches the trace when it ends and its work before or after that, so ranges are held
 * back, and then looked up in each thread's submissions. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/tally/profile.h"

/* In place of a thread, for work that no range of its own thread holds. */
enum { XT_ANY_THREAD = -1 };

/* All zero is empty. */
struct xt_inclusive {
	struct xt_table threads;
	struct xt_held_range *ranges;
	size_t count, capacity;
	bool lacks_memory;
};

/* `totals` gets the time, at the latest in xt_inclusive_finish. */
void xt_inclusive_add_range(struct xt_inclusive *inclusive, const struct xt_trace_event *range,
			    struct xt_place_totals *totals);

/* `id` is the submitting thread's, or XT_ANY_THREAD. */
void xt_inclusive_add_work(struct xt_inclusive *inclusive, int64_t id, int64_t submitted, int64_t ns);

/* Also frees the memory. */
void xt_inclusive_finish(struct xt_inclusive *inclusive);
