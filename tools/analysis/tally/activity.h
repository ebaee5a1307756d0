/* How busy something was over time, at a resolution that coarsens as the time grows. */
#pragma once

#include <stdint.h>

enum { XT_ACTIVITY_BUCKETS = 512 };

/* All zero is empty. */
struct xt_activity {
	int64_t origin, bucket_ns; /* the second is a power of two */
	float busy_ns[XT_ACTIVITY_BUCKETS];
	int64_t last_bucket, last_ns; /* its sum, from which a float would round a short interval away */
};

/* Intervals come in order and do not overlap. */
void xt_activity_add(struct xt_activity *activity, int64_t start, int64_t end);

/* Busy nanoseconds between two times, taking each bucket as even. */
double xt_activity_between(const struct xt_activity *activity, double from, double to);
