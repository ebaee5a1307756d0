#include "tools/analysis/tally/activity.h"

#include "tools/analysis/base/numbers.h"

static void coarsen(struct xt_activity *activity)
{
	float *busy = activity->busy_ns;

	for (int i = 0; i < XT_ACTIVITY_BUCKETS; i++)
		busy[i] = i < XT_ACTIVITY_BUCKETS / 2 ? busy[2 * i] + busy[2 * i + 1] : 0;
	activity->bucket_ns *= 2;
	activity->last_bucket = -1;
}

void xt_activity_add(struct xt_activity *activity, int64_t start, int64_t end)
{
	if (!activity->bucket_ns) {
		activity->origin = start;
		activity->bucket_ns = 1;
	}
	start -= activity->origin;
	end -= activity->origin;
	while (end > activity->bucket_ns * XT_ACTIVITY_BUCKETS)
		coarsen(activity);
	for (int64_t bucket = start >> __builtin_ctzll((uint64_t)activity->bucket_ns); start < end;
	     bucket++) {
		int64_t stop = xt_min(end, (bucket + 1) * activity->bucket_ns);

		if (bucket != activity->last_bucket)
			activity->last_ns = (int64_t)activity->busy_ns[bucket];
		activity->last_bucket = bucket;
		activity->last_ns += stop - start;
		activity->busy_ns[bucket] = (float)activity->last_ns;
		start = stop;
	}
}

static double clamp(double value, double least, double most)
{
	return value < least ? least : value > most ? most : value;
}

double xt_activity_between(const struct xt_activity *activity, double from, double to)
{
	double busy = 0;

	if (!activity->bucket_ns)
		return 0;
	from = clamp((from - (double)activity->origin) / (double)activity->bucket_ns, 0, XT_ACTIVITY_BUCKETS);
	to = clamp((to - (double)activity->origin) / (double)activity->bucket_ns, 0, XT_ACTIVITY_BUCKETS);
	for (int bucket = (int)from; bucket < to; bucket++)
		busy += activity->busy_ns[bucket] * (clamp(bucket + 1, from, to) - clamp(bucket, from, to));
	return busy;
}
