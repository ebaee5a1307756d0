/* The counters that a verdict on a kernel is made from, added up for each shape and kind of GPU. A launch has
 * the counters of one group, so each counter has its own launches and their time. */
#pragma once

#include "tools/analysis/tally/work.h"

/* Where a launch counts, and what it has in common with those that are alike. */
struct xt_launch_rows {
	struct xt_work_rows work;
	struct xt_durations *runs; /* in its kernel's table of shapes */
	int64_t simd, slm_bytes, spill_bytes, registers;
};

_Static_assert(sizeof(struct xt_launch_rows) == 8 * sizeof(int64_t),
	       "it is a table's key, so has no padding");

/* Takes every launch, and keeps those of kernels that were to be measured. */
void xt_tally_launch(struct xt_profile *profile, const struct xt_launch_rows *rows,
		     const struct xt_trace_event *event);
