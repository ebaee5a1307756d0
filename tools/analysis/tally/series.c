#include "tools/analysis/tally/series.h"

#include <float.h>

/* Buckets are two to the power of this wide. */
static int shift_of(int64_t start, int64_t end)
{
	int shift = 63 - __builtin_clzll((uint64_t)(end - start) / XT_SERIES_BUCKETS | 1);

	while (((end - 1) >> shift) - (start >> shift) >= XT_SERIES_BUCKETS)
		shift++;
	return shift;
}

/* The bucket is the one that holds the time. */
static void add_bucket(struct xt_series *sum, int shift, int64_t time, struct xt_bucket part)
{
	int64_t i = (time >> shift) - (sum->start >> shift);

	if (!part.ns)
		return;
	sum->min[i] = sum->ns[i] && sum->min[i] < part.min ? sum->min[i] : part.min;
	sum->max[i] = sum->ns[i] && sum->max[i] > part.max ? sum->max[i] : part.max;
	sum->ns[i] += part.ns;
	sum->weighted_total[i] += part.weighted_total;
}

int64_t xt_series_edge(const struct xt_series *series, int bucket)
{
	int shift = shift_of(series->start, series->end);
	int64_t index = (series->start >> shift) + bucket;

	return index > (series->end - 1) >> shift ? series->end : xt_max(index << shift, series->start);
}

/* The sum spans the part. */
static void add_buckets(struct xt_series *sum, const struct xt_series *part)
{
	int shift = shift_of(sum->start, sum->end);

	for (int i = 0; i < XT_SERIES_BUCKETS; i++) {
		int64_t edge = xt_series_edge(part, i);

		if (edge < part->end)
			add_bucket(sum, shift, edge, xt_series_bucket(part, i));
	}
}

/* Makes the series span these times too, and returns its shift. */
static int widen(struct xt_series *series, int64_t start, int64_t end)
{
	if (series->end <= series->start) {
		series->start = start;
		series->end = end;
	}
	start = xt_min(start, series->start);
	end = xt_max(end, series->end);

	int shift = shift_of(start, end);

	if (shift != shift_of(series->start, series->end) || start >> shift != series->start >> shift) {
		struct xt_series wider = {start, end, .interval_count = series->interval_count};

		add_buckets(&wider, series);
		*series = wider;
	}
	series->start = start;
	series->end = end;
	return shift;
}

void xt_series_add(struct xt_series *series, int64_t start, int64_t end, double value)
{
	if (start >= end || value > FLT_MAX || value < -FLT_MAX)
		return;

	int shift = widen(series, start, end);

	series->interval_count++;
	while (start < end) {
		int64_t stop = xt_min(end, ((start >> shift) + 1) << shift);
		double ns = (double)(stop - start);

		add_bucket(series, shift, start,
			   (struct xt_bucket){ns, value * ns, (float)value, (float)value});
		start = stop;
	}
}

static void add_series(struct xt_profile *profile, void *to, void *from)
{
	struct xt_series *sum = to;
	const struct xt_series *part = from;

	(void)profile;
	if (part->start >= part->end)
		return;
	widen(sum, part->start, part->end);
	add_buckets(sum, part);
	sum->interval_count = xt_sum(sum->interval_count, part->interval_count);
}

static bool is_possible(void *record)
{
	const struct xt_series *series = record;

	return series->interval_count >= 0 && series->start >= 0 && series->end >= series->start;
}

// clang-format off
#define XT_RECORD struct xt_series
const struct xt_fields xt_series_fields = {XT_FIELD_LIST(
	XT_FIELD(interval_count, XT_SUM),
	XT_FIELD(start, XT_LEAST),
	XT_FIELD(end, XT_MOST),
	XT_ARRAY(ns, XT_SUM),
	XT_ARRAY(weighted_total, XT_SUM),
	XT_ARRAY(min, XT_LEAST),
	XT_ARRAY(max, XT_MOST),
), .add = add_series, .restore = is_possible};
#undef XT_RECORD
// clang-format on
