/* The streaming statistics, held against the plain way of computing each. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/number_list.h"
#include "common/text.h"
#include "tests/unit/harness.h"
#include "tools/analysis/base/sort.h"
#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"
#include "tools/analysis/support/census.h"
#include "tools/analysis/tally/coverage.h"
#include "tools/analysis/tally/durations.h"

static int ascending(const void *a, const void *b)
{
	return XT_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

TEST(percentiles_and_variance_match_the_samples)
{
	for (int round = 0; round < 300; round++) {
		struct xt_durations durations = {0};
		int64_t samples[200];
		int count = 2 + (int)xt_test_random(198), scale = (int)xt_test_random(20);
		double squares = 0;

		for (int i = 0; i < count; i++) {
			samples[i] = (int64_t)xt_test_random(1u << xt_test_random(24)) << scale;
			xt_durations_add(&durations, samples[i], 1);
		}
		qsort(samples, (size_t)count, sizeof *samples, ascending);
		for (int percent = 1; percent <= 100; percent += 11) {
			int64_t exact = samples[(int)ceil(percent / 100.0 * count) - 1];

			ck_assert_int_le(llabs(xt_durations_percentile(&durations, percent / 100.0) - exact),
					 exact / 64);
		}
		for (int i = 0; i < count; i++)
			squares += pow((double)samples[i] - (double)durations.total / count, 2);
		ck_assert_double_eq_tol(xt_durations_total_variance(&durations),
					squares / (count - 1) * count, 1e-9 * (squares + 1));
		xt_durations_free(&durations);
	}
}

TEST(coverage_is_exact_for_far_more_intervals_than_it_holds)
{
	enum { COUNT = 8 * XT_COVERAGE_HELD, STEP = 10, LAG = 5000, LENGTH = COUNT * STEP + LAG + STEP };
	static bool is_covered[LENGTH];
	static struct xt_activity activity;
	struct xt_coverage coverage = {.activity = &activity};
	int64_t expected = 0;

	for (int i = 0; i < COUNT; i++) {
		unsigned start = (unsigned)i * STEP + xt_test_random(LAG), length = xt_test_random(STEP);

		memset(is_covered + start, true, length);
		xt_coverage_add(&coverage, start, start + length);
	}
	ck_assert_uint_le(coverage.capacity, 2 * XT_COVERAGE_HELD);
	xt_coverage_finish(&coverage);
	for (int i = 0; i < LENGTH; i++)
		expected += is_covered[i];
	ck_assert_int_eq(coverage.covered_ns, expected);
	ck_assert(!coverage.is_approximate);
	ck_assert_double_eq_tol(xt_activity_between(&activity, -1e9, 1e9), (double)expected, 1);
}

TEST(activity_stays_where_it_was_as_it_coarsens)
{
	struct xt_activity activity = {0};

	xt_activity_add(&activity, 1000, 3000);
	xt_activity_add(&activity, 900000, 1000000);
	ck_assert_double_eq_tol(xt_activity_between(&activity, 0, 10000), 2000, 1);
	ck_assert_double_eq_tol(xt_activity_between(&activity, 10000, 890000), 0, 1);
	ck_assert_double_eq_tol(xt_activity_between(&activity, 920000, 930000), 10000, 1);
}

TEST(activity_keeps_short_kernels_after_ten_hours)
{
	const int64_t late = INT64_C(1) << 45, minute = INT64_C(60000000000);
	struct xt_activity activity = {0};

	xt_activity_add(&activity, 0, 1);
	xt_activity_add(&activity, late, late + minute);
	for (int64_t start = late + minute; start < late + minute + 4000000000; start += 4000)
		xt_activity_add(&activity, start, start + 2000);
	ck_assert_double_eq_tol(xt_activity_between(&activity, 0, 1e18), (double)minute + 2e9, 1e4);
}

/* A record is a key above its first place, so that sorting whole records gives the stable order of the keys.
 */
static int by_key(const void *a, const void *b)
{
	return XT_ORDER(*(const int64_t *)a >> 16, *(const int64_t *)b >> 16);
}

TEST_LOOP(sorting_is_stable_for_any_disorder, 300)
{
	int64_t records[700], expected[700];
	size_t count = xt_test_random(1 + xt_test_random(XT_COUNT(records)));
	unsigned lag = 1u << xt_test_random(12), step = xt_test_random(3);

	for (size_t i = 0; i < count; i++)
		records[i] = expected[i] = (int64_t)((i * step + xt_test_random(lag)) << 16 | i);
	xt_sort(records, count, sizeof *records, by_key);
	qsort(expected, count, sizeof *expected, ascending);
	ck_assert(!memcmp(records, expected, count * sizeof *records));
}

TEST(a_table_tells_a_key_from_the_one_before_by_any_byte)
{
	for (size_t length = 1; length <= 80; length++) {
		struct xt_table table = {0};
		char key[80] = {0};
		void *plain = xt_table_get(&table, key, length, 8);

		for (size_t i = 0; i < length; i++) {
			key[i] = 1;
			ck_assert_ptr_ne(xt_table_get(&table, key, length, 8), plain);
			key[i] = 0;
			ck_assert_ptr_eq(xt_table_get(&table, key, length, 8), plain);
		}
		ck_assert_ptr_ne(xt_table_get(&table, key, length - 1, 8), plain);
		xt_table_free(&table, NULL);
	}
}

TEST(a_table_finds_each_key_as_it_grows)
{
	struct xt_table table = {0};
	char key[64];

	for (int pass = 0; pass < 2; pass++) {
		for (int i = 0; i < 3000; i++) {
			size_t length = (size_t)snprintf(key, sizeof key, "%*d", i % 30, i);
			int *record = xt_table_get(&table, key, length, sizeof *record);

			ck_assert((*record)++ == pass && record == table.records[i] &&
				  !strcmp(xt_table_key(record), key));
		}
	}
	ck_assert_ptr_null(xt_table_find(&table, "", 0));
	xt_table_free(&table, NULL);
}

TEST(an_index_finds_the_arguments_on_both_sides_of_a_list_of_any_length)
{
	for (int length = 0; length < 600; length++) {
		struct xt_value values[604], *at = xt_put(values, XT_PLAIN("device"), XT_VALUE_UNSIGNED, 1);
		struct xt_key_index keys;

		at = xt_put(at, XT_PLAIN("waited_for"), XT_VALUE_ARRAY, 0);
		for (int i = 0; i < length; i++)
			at = xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, 2);
		at = xt_put_end(at, XT_VALUE_ARRAY);

		struct xt_trace_event event = {
			.values = values,
			.values_end = xt_put(at, XT_PLAIN("serialised"), XT_VALUE_BOOL, true)};

		xt_event_index(&event, &keys);
		ck_assert_ptr_eq(XT_ARG(&event, "device"), values);
		ck_assert_ptr_eq(XT_ARG(&event, "serialised"), at);
		ck_assert_ptr_null(XT_ARG(&event, "range"));
	}
}

TEST(the_missing_ranks_are_the_wanted_ones_without_a_trace)
{
	for (int round = 0; round < 500; round++) {
		struct xt_census census = {0};
		bool is_present[24] = {true};
		char wanted[64];
		unsigned first = xt_test_random(24);

		snprintf(wanted, sizeof wanted, "%u, %u - %u,,", xt_test_random(24), first,
			 first + xt_test_random(24));
		for (int rank = 23; rank >= 0; rank--) {
			is_present[rank] |= xt_test_random(2);
			if (is_present[rank])
				xt_census_add(&census, &(struct xt_origin){.rank = rank, .world_size = 24});
		}

		char *missing = xt_census_finish(&census, wanted, false);

		for (int rank = 0; rank < 48; rank++)
			if (xt_number_list_has(missing, rank) !=
			    (rank < 24 && !is_present[rank] && xt_number_list_has(wanted, rank)))
				ck_abort_msg("rank %d of %s in %s", rank, wanted, missing);
		free(missing);
	}
}
