/* Totals over tiles, and telling troubles apart. */
#include <stdio.h>
#include <sys/stat.h>

#include "common/metrics/total.h"
#include "common/metrics/trouble.h"
#include "tests/unit/harness.h"

/* As Intel's libraries type them. */
static const struct {
	zet_metric_properties_t metric;
	enum xt_total over_tiles, over_launches;
} rules[] = {
#define RULE(metric, type, units, tiles, launches)                                                           \
	{                                                                                                    \
		{.name = #metric, .metricType = ZET_METRIC_TYPE_##type, .resultUnits = {units}},             \
			XT_TOTAL_##tiles, XT_TOTAL_##launches                                                \
	}
	RULE(GpuTime, DURATION, "ns", GREATEST, SUM),
	RULE(GpuTime, EVENT, "ns", GREATEST, SUM),
	RULE(GpuCoreClocks, EVENT, "cycles", GREATEST, SUM),
	RULE(TEST_EVENT1_CYCLES, EVENT, "cycles", SUM, SUM),
	RULE(XVE_ACTIVE, DURATION, "percent", MEAN, MEAN),
	RULE(ResultUncertainty, EVENT, "percent", MEAN, MEAN),
	RULE(AvgGpuCoreFrequencyMHz, EVENT, "MHz", MEAN, MEAN),
	RULE(EuAvgIpcRate, RATIO, "number", MEAN, MEAN),
	RULE(SLM_BYTE_READ, THROUGHPUT, "bytes", SUM, SUM),
	RULE(GPU_MEMORY_BYTE_READ_RATE, THROUGHPUT, "GBpS", SUM, MEAN),
	RULE(QueryBeginTime, TIMESTAMP, "ns", LEAST, LEAST),
	RULE(MidQueryTimer, FLAG, "", GREATEST, GREATEST),
	RULE(ReportReason, EVENT, "", NONE, NONE),
	RULE(ReportId, RAW, "", NONE, NONE),
};

TEST(units_overrule_the_type)
{
	for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
		ck_assert_msg(xt_total_rule(&rules[i].metric) == rules[i].over_tiles &&
				      xt_total_rule_over_launches(&rules[i].metric) == rules[i].over_launches,
			      "%s", rules[i].metric.name);
}

/* The share of all the time is the mean of the tiles' shares, each weighted by its time. */
TEST(a_mean_of_shares_is_the_share_of_the_sums)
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

TEST(a_tile_that_did_not_run_has_no_say)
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

TEST(counts_stay_exact_or_have_no_total)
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

static bool restricts_with(const char *text)
{
	FILE *file = fopen("xe/observation_paranoid", "w");

	fputs(text, file);
	fclose(file);
	return xt_sysctls_restrict_counters(".");
}

TEST(the_sysctl_is_blamed_only_when_it_is_set)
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
