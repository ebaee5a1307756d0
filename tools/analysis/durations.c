#include "tools/analysis/durations.h"

#include <math.h>

#include "tools/analysis/token.h"

enum { PRECISION_BITS = 5, BUCKETS_PER_OCTAVE = 1 << PRECISION_BITS };

static int bucket_of(int64_t ns)
{
	int shift = 63 - __builtin_clzll((uint64_t)ns | BUCKETS_PER_OCTAVE) - PRECISION_BITS;

	return shift * BUCKETS_PER_OCTAVE + (int)(ns >> shift);
}

static int64_t middle_of(int bucket)
{
	int shift = (int)xt_max(bucket / BUCKETS_PER_OCTAVE - 1, 0);

	return ((int64_t)(bucket - shift * BUCKETS_PER_OCTAVE) << shift) + ((INT64_C(1) << shift) >> 1);
}

static void widen(struct xt_durations *durations)
{
	int first = bucket_of(durations->min), count = bucket_of(durations->max) - first + 1;
	uint64_t *buckets = xt_must(calloc((size_t)count, sizeof *buckets));

	if (durations->buckets)
		memcpy(buckets + durations->first_bucket - first, durations->buckets,
		       (size_t)durations->bucket_count * sizeof *buckets);
	free(durations->buckets);
	durations->buckets = buckets;
	durations->first_bucket = first;
	durations->bucket_count = count;
}

void xt_durations_add(struct xt_durations *durations, int64_t total, int64_t count)
{
	int64_t each = count == 1 ? total : total / count;
	int bucket = bucket_of(each);
	double deviation = (double)each - durations->mean;

	durations->min = durations->count ? xt_min(durations->min, each) : each;
	durations->max = xt_max(durations->max, each);
	durations->count = xt_sum(durations->count, count);
	durations->total = xt_sum(durations->total, total);
	/* Welford's update, which stays accurate when the spread is small beside the mean. */
	durations->mean += deviation * (double)count / (double)durations->count;
	durations->squared_deviations += deviation * ((double)each - durations->mean) * (double)count;
	if (bucket < durations->first_bucket || bucket >= durations->first_bucket + durations->bucket_count)
		widen(durations);
	durations->buckets[bucket - durations->first_bucket] += (uint64_t)count;
}

int64_t xt_durations_percentile(const struct xt_durations *durations, double fraction)
{
	uint64_t wanted = (uint64_t)ceil(fraction * (double)durations->count), seen = 0;

	for (int i = 0; i < durations->bucket_count; i++) {
		seen += durations->buckets[i];
		if (seen >= wanted && wanted < (uint64_t)durations->count)
			return xt_max(durations->min,
				      xt_min(durations->max, middle_of(durations->first_bucket + i)));
	}
	return durations->max;
}

double xt_durations_total_variance(const struct xt_durations *durations)
{
	double count = (double)durations->count;

	return count > 1 ? fmax(durations->squared_deviations, 0) / (count - 1) * count : 0;
}

void xt_durations_free(void *durations)
{
	free(((struct xt_durations *)durations)->buckets);
}
