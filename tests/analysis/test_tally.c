/* Tallies, fed as the tracer would feed them. */
#include <math.h>

#include "tests/analysis/events.h"
#include "tests/unit/harness.h"
#include "tools/analysis/judge/total_tables.h"
#include "tools/analysis/tally/tally.h"

static void feed(struct xt_tally *tally, const char *category, const char *name, int64_t start, int64_t ns,
		 const struct xt_value *values, const struct xt_value *end)
{
	struct xt_trace_event event = event_of(category, name, start, ns, values, end);

	xt_tally_event(tally, &event);
}

static void begin(struct xt_tally *tally, size_t name_limit)
{
	xt_tally_begin(tally, name_limit);
	feed(tally, "", "xputrace", 0, 0, NULL, NULL);
}

/* Gives both tallies the same range, call and command, which are random but for their number. */
static void feed_step(struct xt_tally *tallies[2], unsigned number)
{
	static const char *const names[] = {"a", "b", "c", "d", "e"};
	const char *name = names[xt_test_random(5)], *range = names[xt_test_random(5)];
	const char *category = xt_test_random(3) ? "kernel" : "gpu_memcpy";
	int64_t start = 1000 * (int64_t)number, ns = xt_test_random(1u << xt_test_random(24));
	struct xt_value call[3], work[12], *call_end, *at;

	call_end = xt_put(call, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, number);
	call_end = xt_put_text(call_end, XT_PLAIN("call_site"), xt_text_of_string(names[xt_test_random(5)]));
	if (!xt_test_random(5))
		call_end = xt_put_text(call_end, XT_PLAIN("result"),
				       xt_text_of_string(names[xt_test_random(2)]));
	at = xt_put(work, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, number);
	at = xt_put_text(at, XT_PLAIN("range"), xt_text_of_string(range));
	at = xt_put(at, XT_PLAIN("bytes"), XT_VALUE_UNSIGNED, xt_test_random(3));
	at = xt_put(at, XT_PLAIN("spill_bytes"), XT_VALUE_UNSIGNED, xt_test_random(1000));
	at = xt_put(xt_put(at, XT_PLAIN("grid"), XT_VALUE_ARRAY, 0), XT_NO_KEY, XT_VALUE_UNSIGNED,
		    xt_test_random(3));
	at = xt_put(xt_put_end(at, XT_VALUE_ARRAY), XT_PLAIN("metrics"), XT_VALUE_OBJECT, 0);
	at = xt_put_real(at, XT_PLAIN("share"), xt_test_random(400) / 4.0);
	at = xt_put_end(xt_put(at, XT_PLAIN("GpuTime"), XT_VALUE_UNSIGNED, (uint64_t)ns), XT_VALUE_OBJECT);
	for (int i = 0; i < 2; i++) {
		feed(tallies[i], "xpu_driver", range, start + 1, ns % 500, call, call_end);
		feed(tallies[i], "user_annotation", range, start, 900, NULL, NULL);
		feed(tallies[i], category, name, start + 600, ns, work, at);
	}
}

/* The order of rows that tie, and so the shape that took most time, may differ. */
static bool has_row(const json_t *rows, json_t *wanted, const char *table)
{
	const json_t *row, *value;
	const char *key;

	for (XT_EACH_ROW(row, rows)) {
		bool is_same = true;

		for (XT_EACH_MEMBER(key, value, wanted)) {
			double error = fabs(xt_get_number(row, key) - json_number_value(value));

			is_same &=
				strcmp(key, "total_error_ns") == 0
					? error <= 1
					: json_equal(json_object_get(row, key), value) ||
						  (strcmp(table, "kernels") == 0 && strcmp(key, "grid") == 0);
		}
		if (is_same)
			return true;
	}
	return false;
}

static json_t *tables_of(struct xt_profile *profile)
{
	json_t *tables = json_object();

	xt_report_add_totals(tables, profile);
	xt_profile_free(profile);
	return tables;
}

TEST(tallies_of_the_parts_add_up_to_that_of_the_whole)
{
	for (int round = 0; round < 100; round++) {
		struct xt_tally whole, parts[3];
		struct xt_profile one = {0}, sums[2] = {0};

		begin(&whole, 0);
		for (int i = 0; i < 3; i++)
			begin(&parts[i], 0);
		for (unsigned number = 1 + xt_test_random(200); number; number--)
			feed_step((struct xt_tally *[]){&whole, &parts[xt_test_random(3)]}, number);
		xt_tally_end(&whole, &one);
		for (int i = 0; i < 3; i++)
			xt_tally_end(&parts[i], &sums[xt_test_random(2)]);
		xt_profile_add(&sums[0], &sums[1]);
		ck_assert_uint_eq(sums[0].process_count, 3);

		json_t *expected = tables_of(&one), *added = tables_of(&sums[0]), *rows, *row;
		const char *table;

		ck_assert(json_array_size(json_object_get(expected, "ranges")));
		for (XT_EACH_MEMBER(table, rows, expected)) {
			ck_assert_uint_eq(json_array_size(json_object_get(added, table)),
					  json_array_size(rows));
			for (XT_EACH_ROW(row, rows))
				if (!has_row(json_object_get(added, table), row, table))
					ck_abort_msg("%s lacks %s", table, json_dumps(row, 0));
		}
		json_decref(expected);
		json_decref(added);
	}
}

TEST(a_sum_keeps_its_limit_on_names_and_its_totals)
{
	struct xt_profile sum = {.name_limit = 3};
	struct xt_tally tally;

	for (char name[] = "a"; *name <= 'z'; ++*name) {
		begin(&tally, 3);
		feed(&tally, "kernel", name, 0, 10, NULL, NULL);
		xt_tally_end(&tally, &sum);
	}
	ck_assert(sum.has_overflowed && sum.kernels.count == 4);
	ck_assert_int_eq(((struct xt_kernel_totals *)sum.kernels.records[3])->durations.total, 230);
	xt_profile_free(&sum);
}

static int64_t inclusive_ns(const struct xt_profile *profile, const char *name)
{
	return ((struct xt_place_totals *)xt_table_find(&profile->ranges, name, strlen(name)))
		->inclusive_device_ns;
}

TEST(ranges_are_right_over_far_more_work_than_is_held)
{
	enum { COUNT = 900000, LAG = 1000, LATE = 123457 };
	struct xt_profile profile = {0};
	struct xt_tally tally;
	struct xt_value since_submit;
	int64_t total = 0, late = 0;

	begin(&tally, 0);
	xt_put(&since_submit, XT_PLAIN("since_submit"), XT_VALUE_DURATION, 100 * LAG);
	for (int64_t i = 0; i < COUNT + LAG; i++) {
		int64_t ns = i < LAG ? 0 : 1 + xt_test_random(50);

		if (i < COUNT)
			feed(&tally, "user_annotation", "each", 100 * i, 50, NULL, NULL);
		if (ns)
			feed(&tally, "kernel", "k", 100 * i + 1, ns, &since_submit, &since_submit + 1);
		total += ns;
		late += i >= LATE + LAG ? ns : 0;
	}
	feed(&tally, "user_annotation", "all", 0, INT64_C(100) * COUNT, NULL, NULL);
	feed(&tally, "user_annotation", "late", 100 * LATE, INT64_C(100) * COUNT, NULL, NULL);
	xt_tally_end(&tally, &profile);
	ck_assert_int_eq(inclusive_ns(&profile, "each"), total);
	ck_assert_int_eq(inclusive_ns(&profile, "all"), total);
	ck_assert_int_le(llabs(inclusive_ns(&profile, "late") - late), total / 16000);
	xt_profile_free(&profile);
}
