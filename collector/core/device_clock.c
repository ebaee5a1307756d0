#include "collector/core/device_clock.h"

#include <stdlib.h>

#include "common/stamp.h"

enum { READINGS = 4, SLACK_NS = 200 * XT_MICROSECOND, NOMINAL_REACH_NS = 5 * XT_MILLISECOND };

/* Readings are compared at the nominal rate, so over more time than this the drift would show. */
enum { AVERAGED_WITHIN_NS = 100 * XT_MICROSECOND };

struct reading {
	uint64_t ticks;
	int64_t stamp, took;
};

void xt_device_clock_init(struct xt_device_clock *clock, xt_clock_reader_fn *read, void *handle,
			  unsigned bits, uint64_t ticks_per_second)
{
	clock->read = read;
	clock->handle = handle;
	clock->mask = bits && bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
	clock->ns_per_tick = ticks_per_second ? 1e9 / (double)ticks_per_second : 0;
}

/* If the driver's host time lies outside the call, it is on some
 * other clock, and the middle of the call is the best there is. */
static bool take_reading(const struct xt_device_clock *clock, struct reading *reading)
{
	uint64_t host_ns;
	int64_t before = xt_stamp();

	if (!clock->read(clock->handle, &host_ns, &reading->ticks))
		return false;

	struct xt_stamp_pair after = xt_stamp_pair(CLOCK_MONOTONIC_RAW);
	double age = ((double)after.ns - (double)host_ns) * xt_stamps_per_ns(after);

	reading->took = after.stamp - before;
	reading->stamp = after.stamp -
			 (age >= 0 && age < 4 * (double)reading->took ? (int64_t)age : reading->took / 2);
	return true;
}

/* The count that ends in these ticks and is nearest to `expected`. */
static int64_t unwrap(const struct xt_device_clock *clock, uint64_t ticks, int64_t expected)
{
	uint64_t ahead = (ticks - (uint64_t)expected) & clock->mask;

	return (int64_t)((uint64_t)expected + (ahead > clock->mask / 2 ? ahead | ~clock->mask : ahead));
}

static int64_t ticks_at(const struct xt_device_clock *clock, int64_t stamp)
{
	return clock->map.latest.x + (int64_t)((double)(stamp - clock->map.latest.y) / clock->map.slope);
}

/* Averages the readings that were not interrupted, which also evens out where in a tick each one fell. */
static bool add_sample(struct xt_device_clock *clock)
{
	struct reading readings[READINGS], best = {.took = INT64_MAX};
	double stamps_per_ns = xt_stamps_per_ns(xt_stamp_pair(CLOCK_MONOTONIC_RAW)), offsets = 0;
	double stamps_per_tick = stamps_per_ns * clock->ns_per_tick;
	int count = 0, used = 0;

	for (int i = 0; i < READINGS; i++)
		if (take_reading(clock, &readings[count]) && readings[count++].took < best.took)
			best = readings[count - 1];
	if (!count)
		return false;
	for (const struct reading *reading = readings; reading < readings + count; reading++) {
		double ticks = (double)unwrap(clock, reading->ticks - best.ticks, 0);
		int64_t apart = reading->stamp - best.stamp;

		if (reading->took <= best.took + best.took / 2 &&
		    (double)llabs(apart) <= AVERAGED_WITHIN_NS * stamps_per_ns) {
			offsets += (double)apart - ticks * stamps_per_tick;
			used++;
		}
	}

	struct xt_clock_pair pair = {(int64_t)(best.ticks & clock->mask),
				     best.stamp + (int64_t)(offsets / used)};

	if (clock->has_started) {
		pair.x = unwrap(clock, best.ticks, ticks_at(clock, pair.y));
		xt_clock_map_add(&clock->map, pair);
	} else {
		xt_clock_map_init(&clock->map, pair, stamps_per_tick, stamps_per_ns * XT_MILLISECOND,
				  (int64_t)(stamps_per_tick * 3 / 4));
		clock->first_stamp = pair.y;
		clock->has_started = true;
	}
	return true;
}

static struct xt_clock_now update(struct xt_device_clock *clock)
{
	int64_t stamp = xt_stamp();

	bool is_fresh = (clock->has_started && xt_clock_map_covers(&clock->map, ticks_at(clock, stamp))) ||
			(clock->ns_per_tick > 0 && add_sample(clock));

	if (!clock->has_started)
		return (struct xt_clock_now){.is_known = false};

	int64_t slack = (int64_t)(clock->map.millisecond * SLACK_NS / XT_MILLISECOND);

	/* A device that is lost gives no more readings, and the work just before that is what its user is
	 * after. The map is good to about a microsecond for a few times as long as its rate was measured. */
	int64_t reach = 10 * (clock->map.latest.x - clock->map.anchor.x) +
			(int64_t)(NOMINAL_REACH_NS / clock->ns_per_tick);

	return (struct xt_clock_now){true, ticks_at(clock, stamp + slack), slack,
				     is_fresh ? INT64_MAX : clock->map.latest.x + reach};
}

enum xt_loss xt_device_clock_place(struct xt_device_clock *clock, const struct xt_clock_now *now,
				   struct xt_ticks ticks, int64_t submitted, int64_t earliest,
				   struct xt_span *span)
{
	if (!now->is_known || submitted < clock->first_stamp)
		return XT_LOST_NO_CLOCK;

	uint64_t age = ((uint64_t)now->latest_ticks - ticks.end) & clock->mask;
	uint64_t duration = (ticks.end - ticks.start) & clock->mask;
	/* Loosely, with 1% for drift, just to keep what follows within range. */
	double lifetime = 1.01 * (double)(now->latest_ticks - ticks_at(clock, submitted - now->slack));

	if (!(ticks.start | ticks.end) || (double)age + (double)duration > lifetime)
		return XT_LOST_BAD_TIMESTAMP;

	int64_t end = now->latest_ticks - (int64_t)age, start = end - (int64_t)duration;

	if (end > now->last_good_ticks)
		return XT_LOST_NO_CLOCK;
	span->start = xt_clock_map_peek(&clock->map, start);
	if (span->start < submitted - now->slack ||
	    (double)(span->start - earliest) > (double)clock->mask * clock->map.slope)
		return XT_LOST_BAD_TIMESTAMP;
	span->end = xt_clock_map_convert(&clock->map, end);
	return XT_NOT_LOST;
}

struct xt_clock_now xt_device_clock_update(struct xt_device_clock *clock)
{
	pthread_mutex_lock(&clock->lock);

	struct xt_clock_now now = update(clock);

	pthread_mutex_unlock(&clock->lock);
	return now;
}

bool xt_device_clock_to_stamp(struct xt_device_clock *clock, uint64_t ticks, int64_t *stamp)
{
	pthread_mutex_lock(&clock->lock);

	struct xt_clock_now now = update(clock);
	uint64_t age = ((uint64_t)now.latest_ticks - ticks) & clock->mask;
	bool is_known = now.is_known &&
			age <= (uint64_t)(now.latest_ticks -
					  xt_clock_map_invert(&clock->map, clock->first_stamp - now.slack));

	if (is_known)
		*stamp = xt_clock_map_peek(&clock->map, now.latest_ticks - (int64_t)age);
	pthread_mutex_unlock(&clock->lock);
	return is_known;
}

bool xt_device_clock_to_ticks(struct xt_device_clock *clock, int64_t stamp, uint64_t *ticks)
{
	pthread_mutex_lock(&clock->lock);

	struct xt_clock_now now = update(clock);
	bool is_known = now.is_known && stamp >= clock->first_stamp - now.slack;

	if (is_known)
		*ticks = (uint64_t)xt_clock_map_invert(&clock->map, stamp) & clock->mask;
	pthread_mutex_unlock(&clock->lock);
	return is_known;
}
