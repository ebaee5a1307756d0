#include "collector/core/device_clock.h"

#include "common/stamp.h"
#include "common/worker.h"
#include "tests/unit/harness.h"

enum { TICK_NS = 80, SLACK = 200000 };

static const unsigned widths[] = {32, 36, 64};
static struct xt_device_clock clock_under_test;
static struct xt_span span;

/* Stamps are nanoseconds here. At stamp 0 the counter is 1,000 ticks short of wrapping. */
static enum xt_loss place(unsigned bits, int64_t start_ns, int64_t end_ns, int64_t submitted, int64_t now)
{
	struct xt_device_clock *clock = &clock_under_test;

	xt_device_clock_init(clock, NULL, NULL, bits, 12500000);
	xt_clock_map_init(&clock->map, (struct xt_clock_pair){-1000, 0}, TICK_NS, 1e6, 0);

	struct xt_ticks ticks = {(uint64_t)(start_ns / TICK_NS - 1000) & clock->mask,
				 (uint64_t)(end_ns / TICK_NS - 1000) & clock->mask};
	struct xt_clock_now moment = {true, (now + SLACK) / TICK_NS - 1000, SLACK, INT64_MAX};

	return xt_device_clock_place(clock, &moment, ticks, submitted, submitted, &span);
}

TEST_LOOP(work_is_placed_before_across_and_after_a_wrap, 3)
{
	for (int i = 0; i < 2000; i++) {
		int64_t start = TICK_NS * (int64_t)xt_test_random(2000),
			end = start + TICK_NS * (int64_t)(1 + xt_test_random(2000));

		ck_assert_int_eq(place(widths[_i], start, end, 0, end + xt_test_random(1 << 30)),
				 XT_NOT_LOST);
		ck_assert_int_eq(span.start, start);
		ck_assert_int_eq(span.end, end);
	}
}

TEST_LOOP(timestamps_that_cannot_be_true_are_refused, 3)
{
	const int64_t second = 1000000000;

	ck_assert_int_eq(place(widths[_i], 2 * second + 800, 2 * second, second, 3 * second),
			 XT_LOST_BAD_TIMESTAMP);
	ck_assert_int_eq(place(widths[_i], second / 2, 2 * second, second, 3 * second),
			 XT_LOST_BAD_TIMESTAMP);
	ck_assert_int_eq(place(widths[_i], 2 * second, 4 * second, second, 3 * second),
			 XT_LOST_BAD_TIMESTAMP);
	ck_assert_int_eq(place(widths[_i], 1000 * TICK_NS, 1000 * TICK_NS, 0, second), XT_LOST_BAD_TIMESTAMP);
}

TEST(a_kernel_that_outlasts_its_counter_is_not_guessed_at)
{
	const int64_t end = 400 * INT64_C(1000000000);

	ck_assert_int_eq(place(32, 800, end, 0, end), XT_LOST_BAD_TIMESTAMP);
	ck_assert_int_eq(place(36, 800, end, 0, end), XT_NOT_LOST);
	ck_assert_int_eq(span.end - span.start, end - 800);
}

static int64_t fast_ticks_at(int64_t ns)
{
	return ns + ns / 100;
}

/* The readings take equally long, except that the thread loses the processor in the second. */
static bool read_with_interruption(void *count, uint64_t *host_ns, uint64_t *ticks)
{
	int64_t now = xt_stamp();

	*host_ns = (uint64_t)now;
	*ticks = (uint64_t)fast_ticks_at(now);
	if (++*(int *)count == 2)
		xt_nap(20 * (int64_t)XT_MILLISECOND);
	while (xt_stamp() - now < 30 * (int64_t)XT_MICROSECOND)
		;
	return true;
}

TEST(drift_during_an_interruption_does_not_move_a_sample)
{
	struct xt_device_clock *clock = &clock_under_test;
	int count = 0;

	xt_device_clock_init(clock, read_with_interruption, &count, 0, XT_SECOND);
	ck_assert(xt_device_clock_update(clock).is_known);
	ck_assert_double_eq_tol((double)(fast_ticks_at(clock->map.latest.y) - clock->map.latest.x), 0, 2000);
}
