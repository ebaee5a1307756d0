#include "tools/analysis/tally/durations.h"

#include <stdlib.h>
#include <string.h>

#include "common/inlining.h"
#include "tools/analysis/base/numbers.h"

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

static XT_APART bool widen(struct xt_durations *durations, int first, int end)
{
	uint64_t *buckets = calloc((size_t)(end - first), sizeof *buckets);

	if (!buckets)
		return false;
	if (durations->buckets)
		memcpy(buckets + durations->first_bucket - first, durations->buckets,
		       (size_t)durations->bucket_count * sizeof *buckets);
	free(durations->buckets);
	durations->buckets = buckets;
	durations->first_bucket = first;
	durations->bucket_count = end - first;
	return true;
}

bool xt_durations_make_buckets(struct xt_durations *durations)
{
	return widen(durations, bucket_of(durations->min), bucket_of(durations->max) + 1);
}

static inline __attribute__((always_inline)) bool join(struct xt_durations *sum,
						       const struct xt_durations *part)
{
	int64_t min = sum->count ? xt_min(sum->min, part->min) : part->min, max = xt_max(sum->max, part->max);
	bool fits = part->first_bucket >= sum->first_bucket &&
		    part->first_bucket + part->bucket_count <= sum->first_bucket + sum->bucket_count;
	double deviation = part->mean - sum->mean;

	if (!fits && !widen(sum, bucket_of(min), bucket_of(max) + 1))
		return false;
	for (int i = 0; i < part->bucket_count; i++)
		sum->buckets[part->first_bucket - sum->first_bucket + i] += part->buckets[i];
	sum->min = min;
	sum->max = max;
	sum->count = xt_sum(sum->count, part->count);
	sum->total = xt_sum(sum->total, part->total);
	/* Welford's update, which stays accurate when the spread is small beside the mean. */
	sum->mean += deviation * (double)part->count / (double)sum->count;
	sum->squared_deviations +=
		part->squared_deviations + deviation * (part->mean - sum->mean) * (double)part->count;
	return true;
}

bool xt_durations_add(struct xt_durations *durations, int64_t total, int64_t count)
{
	int64_t each = count == 1 ? total : total / count;

	return join(durations, &(struct xt_durations){count, total, each, each, (double)each, 0,
						      &(uint64_t){(uint64_t)count}, bucket_of(each), 1});
}

bool xt_durations_join(struct xt_durations *sum, const struct xt_durations *part)
{
	return !part->count || join(sum, part);
}

int64_t xt_durations_percentile(const struct xt_durations *durations, double fraction)
{
	double share = fraction * (double)durations->count;
	uint64_t wanted = (uint64_t)share + ((double)(uint64_t)share < share), seen = 0;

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

	return count > 1 && durations->squared_deviations > 0
		       ? durations->squared_deviations / (count - 1) * count
		       : 0;
}

bool xt_durations_have_any(void *durations)
{
	return ((struct xt_durations *)durations)->count;
}

void xt_durations_free(void *durations)
{
	free(((struct xt_durations *)durations)->buckets);
}
