/* The length of the union of intervals that arrive roughly in order, in bounded memory. The latest ones are
 * held back, and the result is exact unless an interval reaches back past all of those. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "tools/analysis/tally/activity.h"

enum { XT_COVERAGE_HELD = 1 << 15, XT_SHORT_GAP_NS = 100000 };

struct xt_interval {
	int64_t start, end;
};

/* All zero is empty. The totals are final after xt_coverage_finish. */
struct xt_coverage {
	int64_t covered_ns;
	int64_t short_gap_ns, short_gap_count; /* gaps below XT_SHORT_GAP_NS between two intervals */
	bool is_approximate;                   /* part of an interval came too late, and was left out */
	struct xt_activity *activity;          /* if not NULL, gets the union */

	struct xt_interval *held;
	size_t count, capacity;
	int64_t settled_until;
	bool is_unordered;
};

/* This and the next return false without memory. */
bool xt_coverage_add(struct xt_coverage *coverage, int64_t start, int64_t end);

/* Makes an empty coverage the same as another. */
bool xt_coverage_copy(struct xt_coverage *copy, const struct xt_coverage *original);

/* Also frees the memory. */
void xt_coverage_finish(struct xt_coverage *coverage);

/* Its array, if finishing leaves the contents as they are; else NULL. */
static inline void *xt_coverage_lasting(const struct xt_coverage *coverage)
{
	return coverage->is_unordered ? NULL : coverage->held;
}
