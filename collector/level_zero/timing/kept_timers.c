#include "collector/level_zero/timing/kept_timers.h"

#include "common/grow.h"

static struct xt_held_twin hold(struct xt_pool *pool, struct xt_timer *timer)
{
	pthread_mutex_lock(&pool->device->lock);
	timer->holders++;
	pthread_mutex_unlock(&pool->device->lock);
	return (struct xt_held_twin){xt_pool_hold(pool), timer};
}

static void release(struct xt_held_twin twin, bool is_idle)
{
	pthread_mutex_lock(&twin.pool->device->lock);
	xt_timer_release(twin.pool, twin.timer, is_idle);
	pthread_mutex_unlock(&twin.pool->device->lock);
	xt_pool_release(twin.pool);
}

void xt_twin_set(struct xt_event *event, struct xt_pool *pool, struct xt_timer *timer)
{
	struct xt_timer *old = event->twin ? atomic_exchange(&event->twin, NULL) : NULL;

	if (old)
		release((struct xt_held_twin){event->twin_pool, old}, true);
	if (timer) {
		event->twin_pool = hold(pool, timer).pool;
		event->twin = timer;
	}
}

ze_event_handle_t xt_twin_hold(struct xt_held_twins *held, ze_event_handle_t handle)
{
	struct xt_event *event = xt_event_find(handle);
	struct xt_timer *twin = event && xt_event_has_timestamps(event) ? event->twin : NULL;

	if (!twin)
		return handle;

	struct xt_held_twin kept = hold(event->twin_pool, twin);

	/* Without memory it is held for good. */
	if (XT_GROW(held->items, held->capacity, held->count + 1))
		held->items[held->count++] = kept;
	return twin->event;
}

void xt_twins_pass_on(struct xt_held_twins *held, struct xt_pool *pool, struct xt_timers *timers)
{
	while (held->count && held->items[held->count - 1].pool == pool &&
	       XT_GROW(timers->items, timers->capacity, timers->count + 1)) {
		timers->items[timers->count++] = held->items[--held->count].timer;
		xt_pool_release(pool);
	}
}

void xt_twins_release(struct xt_held_twins *held, bool is_idle)
{
	while (held->count)
		release(held->items[--held->count], is_idle);
}
