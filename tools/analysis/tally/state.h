/* What a tally holds while it takes one process's events. */
#pragma once

#include "tools/analysis/tally/energy.h"
#include "tools/analysis/tally/operators.h"
#include "tools/analysis/tally/samples.h"
#include "tools/analysis/tally/submissions.h"
#include "tools/analysis/tally/timeline.h"

struct xt_tally {
	struct xt_profile profile; /* without a process until the end */
	struct xt_process process;
	struct xt_operators *operators; /* if not NULL, these get the work that was submitted in them */

	struct xt_submissions submissions;
	struct xt_allocations allocations;
	struct xt_coverage compiling;
	int64_t early_bytes; /* in parts of MPI_Startall's lists, whose calls may never come */
	struct xt_table modules;
	struct xt_table noted_rows; /* its keys are what events' `rows` point to */
	struct xt_timeline timeline;
	struct xt_table counters;
	struct xt_samples samples;
	struct xt_metered_ranges metered_ranges;
};

/* NULL if the value is no name, or without memory. */
static inline struct xt_place_totals *xt_tally_place(struct xt_tally *tally, struct xt_table *table,
						     const struct xt_value *name)
{
	return xt_is_text(name) ? xt_profile_row(&tally->profile, table, xt_value_text(name),
						 sizeof(struct xt_place_totals))
				: NULL;
}

static inline void xt_tally_note_time(struct xt_tally *tally, int64_t start, int64_t end)
{
	tally->process.first = xt_min(tally->process.first, start);
	tally->process.last = xt_max(tally->process.last, end);
}

/* Gives the event's `rows`, if it has them, a lasting copy of a struct without padding. Past a limit, events
 * are looked up each time. */
static inline void xt_tally_note_rows(struct xt_tally *tally, const struct xt_trace_event *event,
				      const void *rows, size_t size)
{
	if (!event->rows)
		return;

	const void *noted = tally->noted_rows.count < XT_NAME_LIMIT
				    ? xt_table_get(&tally->noted_rows, rows, size, 0)
				    : xt_table_find(&tally->noted_rows, rows, size);

	*event->rows = noted ? xt_table_key(noted) : NULL;
}

static inline void xt_tally_cover(struct xt_tally *tally, struct xt_coverage *coverage, int64_t start,
				  int64_t end)
{
	tally->profile.lacks_memory |= !xt_coverage_add(coverage, start, end);
}
