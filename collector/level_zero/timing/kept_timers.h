/* A twin is a timer that a command signalled ahead of the program's event, kept so that it can answer for
 * that event. */
#pragma once

#include "collector/level_zero/timing/command.h"

/* Replaces the event's twin with this timer of `pool`, or with none. */
void xt_twin_set(struct xt_event *event, struct xt_pool *pool, struct xt_timer *timer);

/* Twins that a list reads on the device, held until the list is done with them. */
struct xt_held_twins {
	struct xt_held_twin {
		struct xt_pool *pool;
		struct xt_timer *timer;
	} * items;
	size_t count, capacity;
};

/* The handle that holds this event's timestamps: its own, or its twin's, which is then added to `held`. */
ze_event_handle_t xt_twin_hold(struct xt_held_twins *held, ze_event_handle_t handle);

/* Moves those of this pool to `timers`, for a list whose next timed command shows that it is done with them.
 */
void xt_twins_pass_on(struct xt_held_twins *held, struct xt_pool *pool, struct xt_timers *timers);

void xt_twins_release(struct xt_held_twins *held, bool is_idle);
