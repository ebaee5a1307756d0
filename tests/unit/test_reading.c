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
