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
	struct xt_table modules;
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

static inline void xt_tally_cover(struct xt_tally *tally, struct xt_coverage *coverage, int64_t start,
				  int64_t end)
{
	tally->profile.lacks_memory |= !xt_coverage_add(coverage, start, end);
}
