#include "collector/core/tool_clocks.h"

#include <pthread.h>
#include <stdlib.h>

#include "collector/core/settings.h"
#include "common/clock_map.h"
#include "common/process_state.h"
#include "common/worker.h"

enum { CALIBRATION_NS = 2 * XT_MILLISECOND, PATIENCE_NS = 50 * XT_MILLISECOND, TOLERANCE_NS = 40 };

struct xputrace_clock {
	pthread_mutex_t lock;
	uint64_t (*now)(void);
	struct xt_stamp_pair origin; /* the map's y counts from here, so that any epoch fits */
	struct xt_clock_map map;
};

static struct xputrace_clock trace_clock XT_PROCESS_STATE;

static uint64_t trace_now(void)
{
	return (uint64_t)(xt_clock_read(xt_trace_clock.system) + xt_trace_clock.offset);
}

static int64_t call_now(const void *clock)
{
	return (int64_t)((const struct xputrace_clock *)clock)->now();
}

static struct xt_clock_pair sample(const struct xputrace_clock *clock)
{
	struct xt_stamp_pair pair = xt_stamp_pair_with(call_now, clock);

	return (struct xt_clock_pair){pair.stamp, (int64_t)((uint64_t)pair.ns - (uint64_t)clock->origin.ns)};
}

static void start_map(struct xputrace_clock *clock, double slope)
{
	double per_ns = slope * xt_stamps_per_ns(xt_stamp_pair(CLOCK_MONOTONIC_RAW));

	xt_clock_map_init(&clock->map, (struct xt_clock_pair){clock->origin.stamp, 0}, slope,
			  per_ns * XT_MILLISECOND, 1 + (int64_t)(per_ns * TOLERANCE_NS));
}

struct xputrace_clock *xt_tool_clock_register(uint64_t (*now)(void))
{
	struct xputrace_clock *clock = calloc(1, sizeof *clock);

	if (!clock)
		return NULL;
	clock->now = now;
	clock->origin = xt_stamp_pair_with(call_now, clock);
	for (int64_t waited = 0; waited < PATIENCE_NS; waited += CALIBRATION_NS) {
		xt_nap(CALIBRATION_NS);

		struct xt_clock_pair pair = sample(clock);

		if (pair.y > 0) {
			start_map(clock, (double)pair.y / (double)(pair.x - clock->origin.stamp));
			xt_clock_map_add(&clock->map, pair);
			return clock;
		}
	}
	free(clock);
	return NULL;
}

uint64_t xt_tool_clock_now(struct xputrace_clock *clock)
{
	return clock ? clock->now() : trace_now();
}

/* Returns the clock with its lock taken and its map good up to now. */
static struct xputrace_clock *lock(struct xputrace_clock *clock)
{
	if (!clock)
		clock = &trace_clock;
	pthread_mutex_lock(&clock->lock);
	if (!clock->now) {
		clock->now = trace_now;
		clock->origin = (struct xt_stamp_pair){xt_trace_clock.first.stamp,
						       xt_trace_clock.first.ns + xt_trace_clock.offset};
		start_map(clock, 1 / xt_stamps_per_ns(xt_stamp_pair(CLOCK_MONOTONIC_RAW)));
	}
	if (!xt_clock_map_covers(&clock->map, xt_stamp()))
		xt_clock_map_add(&clock->map, sample(clock));
	return clock;
}

bool xt_tool_clock_from_stamp(struct xputrace_clock *clock, int64_t stamp, uint64_t *time)
{
	clock = lock(clock);
	/* A moment in the future must not fix the map up to there. */
	*time = (uint64_t)clock->origin.ns + (uint64_t)(stamp <= xt_stamp()
								? xt_clock_map_convert(&clock->map, stamp)
								: xt_clock_map_peek(&clock->map, stamp));
	pthread_mutex_unlock(&clock->lock);
	return stamp >= clock->origin.stamp;
}

bool xt_tool_clock_to_stamp(struct xputrace_clock *clock, uint64_t time, int64_t *stamp)
{
	clock = lock(clock);

	int64_t since_origin = (int64_t)(time - (uint64_t)clock->origin.ns);

	*stamp = xt_clock_map_invert(&clock->map, since_origin);
	pthread_mutex_unlock(&clock->lock);
	return since_origin >= 0;
}
