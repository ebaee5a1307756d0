#include "writer/pace.h"

#include "common/stamp.h"
#include "tests/unit/harness.h"

enum { MAKING = 100 * XT_MICROSECOND, MOST = 8 * XT_LEAST_BATCH };

static struct xt_pace pace;
static struct xt_effort making = {MAKING, 0};

static bool is_uncached_after(int writes, int64_t working, int64_t waiting)
{
	for (int i = 0; i < writes; i++)
		xt_pace_note(&pace, XT_LEAST_BATCH + pace.extra_bytes, making,
			     (struct xt_effort){working, waiting}, MOST);
	return pace.is_uncached;
}

TEST(the_cache_is_used_while_it_is_cheap)
{
	ck_assert(!is_uncached_after(100, MAKING, 0));
	ck_assert(!is_uncached_after(1, 10 * MAKING, 0));
	ck_assert(!is_uncached_after(100, MAKING, 50 * MAKING));
	ck_assert(is_uncached_after(2, 10 * MAKING, 0));
	ck_assert(is_uncached_after(10000, MAKING, MAKING / 2));
}

TEST(a_disk_that_falls_behind_gets_the_cache_back_for_good)
{
	ck_assert(is_uncached_after(2, 10 * MAKING, 0));
	ck_assert(!is_uncached_after(5, MAKING, 5 * XT_MILLISECOND));
	ck_assert(!is_uncached_after(100, 10 * MAKING, 0));
}

TEST(a_writer_with_time_to_spare_keeps_even_a_dear_cache)
{
	making.waiting = 20 * MAKING;
	ck_assert(!is_uncached_after(100, 10 * MAKING, 0));
	making.waiting = 5 * MAKING;
	ck_assert(is_uncached_after(2, 10 * MAKING, 0));
}

TEST(a_small_write_tells_nothing_of_the_cache)
{
	for (int i = 0; i < 10; i++)
		xt_pace_note(&pace, 1000, (struct xt_effort){1, 0}, (struct xt_effort){MAKING, 0}, MOST);
	ck_assert(!pace.is_uncached);
}

TEST(batches_grow_while_writes_wait_and_shrink_when_bytes_are_slow)
{
	is_uncached_after(1, 0, 50 * XT_MILLISECOND);
	ck_assert_uint_eq(pace.extra_bytes, 0);
	is_uncached_after(1, 0, 50 * XT_MILLISECOND);
	ck_assert_uint_eq(XT_LEAST_BATCH + pace.extra_bytes, MOST);
	is_uncached_after(5, 0, XT_SECOND);
	ck_assert_uint_eq(pace.extra_bytes, 0);
}
