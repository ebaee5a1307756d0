/* Totals over tiles, and telling troubles apart. */
#include <stdio.h>
#include <sys/stat.h>

#include "common/metrics/total.h"
#include "common/metrics/trouble.h"
#include "tests/unit/harness.h"

static enum xt_total rule_of(zet_metric_type_t type, const char *units)
{
	zet_metric_properties_t metric = {.metricType = type};

	snprintf(metric.resultUnits, sizeof metric.resultUnits, "%s", units);
	return xt_total_rule(&metric);
}

START_TEST(units_overrule_the_type)
{
	ck_assert_int_eq(rule_of(ZET_METRIC_TYPE_DURATION, "percent"), XT_TOTAL_MEAN);
	ck_assert_int_eq(rule_of(ZET_METRIC_TYPE_DURATION, "ns"), XT_TOTAL_GREATEST);
	ck_assert_int_eq(rule_of(ZET_METRIC_TYPE_EVENT, "MHz"), XT_TOTAL_MEAN);
	ck_assert_int_eq(rule_of(ZET_METRIC_TYPE_THROUGHPUT, "bytes"), XT_TOTAL_SUM);
	ck_assert_int_eq(rule_of(ZET_METRIC_TYPE_RAW, ""), XT_TOTAL_NONE);
}
END_TEST

/* The share of all the time is the mean of the tiles' shares, each weighted by its time. */
START_TEST(a_mean_of_shares_is_the_share_of_the_sums)
{
	for (int round = 0; round < 2000; round++) {
		struct xt_number shares[4], total;
		double times[4], active = 0, all = 0;
		size_t count = 1 + xt_test_random(4);

		for (size_t i = 0; i < count; i++) {
			unsigned time = 1 + xt_test_random(1000000), part = xt_test_random(time);

			shares[i] = (struct xt_number){.is_real = true, .real = 100.0 * part / time};
			all += times[i] = time;
			active += part;
		}
		ck_assert(xt_total_of(XT_TOTAL_MEAN, shares, times, count, &total));
		ck_assert_double_eq_tol(total.real, 100 * active / all, 1e-9);
	}
}
END_TEST

START_TEST(a_tile_that_did_not_run_has_no_say)
{
	struct xt_number shares[] = {{.is_real = true, .real = __builtin_nan("")},
				     {.is_real = true, .real = 40}},
			 total;

	ck_assert(xt_total_of(XT_TOTAL_MEAN, shares, (double[]){0, 5}, 2, &total));
	ck_assert_double_eq(total.real, 40);
	shares[0].real = 20;
	ck_assert(xt_total_of(XT_TOTAL_MEAN, shares, (double[]){0, 0}, 2, &total));
	ck_assert_double_eq(total.real, 30);
}
END_TEST

START_TEST(counts_stay_exact_or_have_no_total)
{
	struct xt_number counts[] = {{.whole = (UINT64_C(1) << 60) + 1}, {.whole = 2}}, total;
	const double times[2] = {0};

	ck_assert(xt_total_of(XT_TOTAL_SUM, counts, times, 2, &total));
	ck_assert_uint_eq(total.whole, (UINT64_C(1) << 60) + 3);
	ck_assert(xt_total_of(XT_TOTAL_LEAST, counts, times, 2, &total) && total.whole == 2);
	ck_assert(xt_total_of(XT_TOTAL_GREATEST, counts, times, 2, &total) && total.whole == counts[0].whole);
	ck_assert(!xt_total_of(XT_TOTAL_NONE, counts, times, 2, &total));
	ck_assert(xt_total_of(XT_TOTAL_NONE, counts, times, 1, &total));
	counts[1].whole = UINT64_MAX;
	ck_assert(!xt_total_of(XT_TOTAL_SUM, counts, times, 2, &total));
}
END_TEST

static bool restricts_with(const char *text)
{
	FILE *file = fopen("xe/observation_paranoid", "w");

	fputs(text, file);
	fclose(file);
	return xt_sysctls_restrict_counters(".");
}

START_TEST(the_sysctl_is_blamed_only_when_it_is_set)
{
	ck_assert(!xt_sysctls_restrict_counters("."));
	ck_assert_int_eq(mkdir("xe", 0700), 0);
	ck_assert(restricts_with("1\n"));
	ck_assert(!restricts_with("0\n"));
	ck_assert_int_eq(xt_trouble_in_opening(ZE_RESULT_ERROR_UNKNOWN, true), XT_TROUBLE_PERMISSION);
	ck_assert_int_eq(xt_trouble_in_opening(ZE_RESULT_ERROR_UNKNOWN, false), XT_TROUBLE_BUSY);
	ck_assert_int_eq(xt_trouble_in_opening(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, true),
			 XT_TROUBLE_LIBRARY);
}
END_TEST

void xt_add_tests(TCase *tests)
{
	tcase_add_test(tests, units_overrule_the_type);
	tcase_add_test(tests, a_mean_of_shares_is_the_share_of_the_sums);
	tcase_add_test(tests, a_tile_that_did_not_run_has_no_say);
	tcase_add_test(tests, counts_stay_exact_or_have_no_total);
	tcase_add_test(tests, the_sysctl_is_blamed_only_when_it_is_set);
}
