#include "common/clock_map.h"

#include <stdlib.h>

#include "tests/unit/harness.h"

enum { TICK_NS = 80, MILLISECOND = 1000000 };

static struct xt_clock_map map;

static int64_t noise(unsigned width)
{
	return (int64_t)xt_test_random(2 * width + 1) - width;
}

/* An hour of a clock that is 100 ppm off, and whose rate wanders by 1 ppm, read with `jitter` ns of noise. */
static void follow_for_an_hour(unsigned jitter, int64_t allowed_error)
{
	double ns_per_tick = TICK_NS * (1 + 100e-6), ns = 5e12;
	int64_t ticks = 1000, last = 0, worst = 0;

	xt_clock_map_init(&map, (struct xt_clock_pair){ticks, (int64_t)ns}, TICK_NS, MILLISECOND, 60);
	while (ns < 5e12 + 3600e9) {
		int64_t step = 1 + xt_test_random(20 * MILLISECOND / TICK_NS);

		ticks += step;
		ns += (double)step * ns_per_tick;
		ns_per_tick +=
			(TICK_NS * (1 + 100e-6) - ns_per_tick) / 1000 + TICK_NS * 1e-11 * (double)noise(1000);
		if (!xt_clock_map_covers(&map, ticks))
			xt_clock_map_add(&map, (struct xt_clock_pair){ticks, (int64_t)ns + noise(jitter)});

		int64_t converted = xt_clock_map_convert(&map, ticks), error = llabs(converted - (int64_t)ns);

		if (converted < last)
			ck_abort_msg("time ran backwards");
		worst = error > worst ? error : worst;
		last = converted;
	}
	ck_assert_int_le(worst, allowed_error);
}

TEST(a_drifting_clock_is_followed_for_an_hour)
{
	follow_for_an_hour(20, 200);
}

TEST(jitter_is_not_amplified)
{
	follow_for_an_hour(2000, 3200);
}

TEST(what_has_been_converted_does_not_move)
{
	int64_t x[100], y[100];

	xt_clock_map_init(&map, (struct xt_clock_pair){0, 0}, 1, MILLISECOND, 10);
	for (int i = 0; i < 100; i++) {
		int64_t now = (int64_t)(i + 1) * MILLISECOND;

		xt_clock_map_add(&map, (struct xt_clock_pair){now, now + noise(5000)});
		x[i] = now + xt_test_random(MILLISECOND / 2);
		y[i] = xt_clock_map_convert(&map, x[i]);
	}
	for (int i = 0; i < 100; i++)
		ck_assert_int_eq(xt_clock_map_peek(&map, x[i]), y[i]);
}

TEST(a_step_changes_the_offset_but_not_the_rate)
{
	const int64_t second = 1000 * (int64_t)MILLISECOND;

	for (int64_t step = -second; step <= second; step += 2 * second) {
		int64_t last = 0;

		xt_clock_map_init(&map, (struct xt_clock_pair){0, 0}, 1, MILLISECOND, 10);
		for (int64_t x = MILLISECOND; x < 30 * second; x += 10 * (int64_t)MILLISECOND) {
			xt_clock_map_add(&map, (struct xt_clock_pair){x, x + (x > 5 * second ? step : 0)});
			ck_assert_int_ge(xt_clock_map_convert(&map, x), last);
			last = xt_clock_map_convert(&map, x);
		}
		ck_assert_int_le(llabs(xt_clock_map_peek(&map, 30 * second) - 30 * second - step), 20);
	}
}
