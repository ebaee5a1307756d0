/* Statistics of any number of durations, in memory that depends only on their spread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zero is empty. */
struct xt_durations {
	int64_t count, total, min, max;
	double mean, squared_deviations;
	uint64_t *buckets; /* a stretch of a histogram with 32 buckets for each power of two */
	int first_bucket, bucket_count;
};

/* Adds `count` equal durations that make up `total`. This and the next return false without memory. */
bool xt_durations_add(struct xt_durations *durations, int64_t total, int64_t count);

bool xt_durations_join(struct xt_durations *sum, const struct xt_durations *part);

/* Gives it empty buckets from its minimum to its maximum. */
bool xt_durations_make_buckets(struct xt_durations *durations);

/* The least duration that this fraction of them do not exceed, to within 1.6%. */
int64_t xt_durations_percentile(const struct xt_durations *durations, double fraction);

/* The variance of the total, if the durations are independent. */
double xt_durations_total_variance(const struct xt_durations *durations);

/* These take any record that begins with a struct xt_durations. */
bool xt_durations_have_any(void *durations);
void xt_durations_free(void *durations);
