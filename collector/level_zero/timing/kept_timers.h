/* A kept timer is one that a command signalled ahead of the program's event, and that stays with the event so
 * as to answer for it. */
#pragma once

#include "collector/level_zero/timing/command.h"

/* Replaces the event's kept timer with this timer of `pool`, or with none. */
void xt_kept_timer_set(struct xt_event *event, struct xt_pool *pool, struct xt_timer *timer);

/* The handle that holds this event's timestamps: its own, or its kept timer's, which is then added to `held`.
 */
ze_event_handle_t xt_kept_timer_hold(struct xt_held_timers *held, ze_event_handle_t handle);

/* Moves those of this pool to `timers`, for a list whose next timed command shows that it is done with them.
 */
void xt_kept_timers_pass_on(struct xt_held_timers *held, struct xt_pool *pool, struct xt_timers *timers);

void xt_kept_timers_release(struct xt_held_timers *held, bool is_idle);
