#include "collector/core/reading.h"

#include "tests/unit/harness.h"

enum { BATCH = 16 };

static struct xt_reading reading;

static bool is_left_after(enum xt_reader reader, int64_t cost, int batches)
{
	for (int i = 0; i < batches; i++)
		xt_reading_note(&reading, reader, cost * BATCH, BATCH);
	return reading.is_left_to_harvester;
}

TEST_LOOP(only_the_ratio_of_the_two_costs_decides, 4)
{
	int64_t own = INT64_C(10) << 4 * _i;

	ck_assert(!is_left_after(XT_READ_BY_SUBMITTER, own, 10));
	ck_assert(is_left_after(XT_READ_BY_HARVESTER, 2 * own, 10));
	ck_assert(is_left_after(XT_READ_BY_HARVESTER, own * 7 / 2, 100));
	ck_assert(!is_left_after(XT_READ_BY_HARVESTER, 8 * own, 100));
	ck_assert(!is_left_after(XT_READ_BY_HARVESTER, own * 7 / 2, 100));
	ck_assert(is_left_after(XT_READ_BY_HARVESTER, own, 100));
}

TEST(one_interrupted_batch_changes_nothing)
{
	is_left_after(XT_READ_BY_SUBMITTER, 100, 10);
	ck_assert(is_left_after(XT_READ_BY_HARVESTER, 200, 10));
	ck_assert(is_left_after(XT_READ_BY_HARVESTER, 1000000, 1));
}

TEST(a_few_commands_tell_nothing)
{
	is_left_after(XT_READ_BY_SUBMITTER, 100, 10);
	xt_reading_note(&reading, XT_READ_BY_HARVESTER, 1, 1);
	xt_reading_note(&reading, XT_READ_BY_HARVESTER, 0, 0);
	ck_assert(!reading.is_left_to_harvester);
}

static int count_passes_that_leave_latest(enum xt_reader reader)
{
	int count = 0;

	for (int pass = 0; pass < 80; pass++) {
		is_left_after(reader, 100, 1);
		count += xt_reading_leaves_latest(&reading);
	}
	return count;
}

TEST(the_harvester_mostly_keeps_off_while_submitters_read_and_only_then)
{
	ck_assert_int_eq(count_passes_that_leave_latest(XT_READ_BY_HARVESTER), 0);
	ck_assert_int_eq(count_passes_that_leave_latest(XT_READ_BY_SUBMITTER), 70);
	ck_assert_int_eq(count_passes_that_leave_latest(XT_READ_BY_HARVESTER), 0);
}
