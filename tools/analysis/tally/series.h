/* A value over time in a fixed number of buckets, which widen as the time grows. Their edges are multiples of
 * their width, so two series add up exactly. */
#pragma once

#include "tools/analysis/tally/fields.h"

enum { XT_SERIES_BUCKETS = 160 };

/* Empty while `ns` is 0. */
struct xt_bucket {
	double ns, weighted_total; /* how long there was a value, and the values times their nanoseconds */
	float min, max;
};

/* All zero is empty. Times are not negative and below XT_VALUE_LIMIT. */
struct xt_series {
	int64_t start, end;
	int64_t interval_count; /* how many values it was given */
	double ns[XT_SERIES_BUCKETS], weighted_total[XT_SERIES_BUCKETS];
	float min[XT_SERIES_BUCKETS], max[XT_SERIES_BUCKETS];
};

extern const struct xt_fields xt_series_fields;

static inline struct xt_bucket xt_series_bucket(const struct xt_series *series, int64_t i)
{
	return (struct xt_bucket){series->ns[i], series->weighted_total[i], series->min[i], series->max[i]};
}

/* The value held from `start` until before `end`. Intervals may come in any order, and overlap. */
void xt_series_add(struct xt_series *series, int64_t start, int64_t end, double value);

/* When a bucket begins, but no earlier than the series does and no later than it ends. */
int64_t xt_series_edge(const struct xt_series *series, int bucket);
