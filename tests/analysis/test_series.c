/* Values over time. */
#include <math.h>

#include "tests/unit/harness.h"
#include "tools/analysis/tally/series.h"

enum { INTERVALS = 200 };

TEST_LOOP(parts_in_any_order_add_up_to_what_each_bucket_holds, 50)
{
	struct {
		int64_t start, end;
		double value;
	} intervals[INTERVALS];
	struct xt_series parts[3] = {0}, sum = {0};
	int64_t base = (int64_t)xt_test_random(1u << 30) << xt_test_random(32);
	unsigned spread = 1u << xt_test_random(30);

	for (int i = 0; i < INTERVALS; i++) {
		intervals[i].start = base + xt_test_random(spread);
		intervals[i].end =
			intervals[i].start + 1 + xt_test_random(1 + (spread >> xt_test_random(12)));
		intervals[i].value = (double)xt_test_random(1000) - 100;
		xt_series_add(&parts[xt_test_random(3)], intervals[i].start, intervals[i].end,
			      intervals[i].value);
	}
	for (int i = 0; i < 3; i++)
		xt_fields_add(&xt_series_fields, NULL, &sum, &parts[i], !i);
	ck_assert_int_eq(sum.interval_count, INTERVALS);
	ck_assert_int_eq(xt_series_edge(&sum, XT_SERIES_BUCKETS), sum.end);
	for (int bucket = 0; bucket < XT_SERIES_BUCKETS; bucket++) {
		struct xt_bucket wanted = {0, 0, INFINITY, -INFINITY}, held = xt_series_bucket(&sum, bucket);

		for (int i = 0; i < INTERVALS; i++) {
			int64_t ns = xt_min(intervals[i].end, xt_series_edge(&sum, bucket + 1)) -
				     xt_max(intervals[i].start, xt_series_edge(&sum, bucket));

			if (ns > 0)
				wanted = (struct xt_bucket){wanted.ns + (double)ns,
							    wanted.weighted_total +
								    (double)ns * intervals[i].value,
							    fminf(wanted.min, (float)intervals[i].value),
							    fmaxf(wanted.max, (float)intervals[i].value)};
		}
		ck_assert(held.ns == wanted.ns && held.weighted_total == wanted.weighted_total);
		ck_assert(!held.ns || (held.min == wanted.min && held.max == wanted.max));
	}
}

TEST(the_latest_time_does_not_overflow)
{
	struct xt_series series = {0};

	xt_series_add(&series, XT_VALUE_LIMIT - 2, XT_VALUE_LIMIT - 1, 7);
	xt_series_add(&series, 0, 1, 5);
	ck_assert(series.min[0] == 5);
	ck_assert_int_eq(xt_series_edge(&series, XT_SERIES_BUCKETS), XT_VALUE_LIMIT - 1);
}
