#include "collector/level_zero/timing/kept_timers.h"

#include "common/grow.h"

static struct xt_held_timer hold(struct xt_pool *pool, struct xt_timer *timer)
{
	xt_pool_lock(pool);
	timer->holders++;
	xt_pool_unlock(pool);
	return (struct xt_held_timer){xt_pool_hold(pool), timer};
}

/* Only the last holder needs the lock, which the harvester has for long. */
static void release_timer(struct xt_held_timer held, bool is_idle)
{
	for (unsigned holders = held.timer->holders; is_idle && holders > 1;)
		if (atomic_compare_exchange_weak(&held.timer->holders, &holders, holders - 1))
			return;
	xt_pool_lock(held.pool);
	xt_timer_release(held.pool, held.timer, is_idle);
	xt_pool_unlock(held.pool);
}

static void release(struct xt_held_timer held, bool is_idle)
{
	release_timer(held, is_idle);
	xt_pool_release(held.pool);
}

void xt_kept_timer_set(struct xt_event *event, struct xt_pool *pool, struct xt_timer *timer)
{
	struct xt_timer *old = event->kept_timer ? atomic_exchange(&event->kept_timer, NULL) : NULL;
	struct xt_pool *old_pool = old ? event->kept_timer_pool : NULL, *new_pool = timer ? pool : NULL;

	if (old)
		release_timer((struct xt_held_timer){old_pool, old}, true);
	if (new_pool != old_pool) {
		xt_pool_hold(new_pool);
		xt_pool_release(old_pool);
	}
	if (!timer)
		return;
	timer->holders++; /* the caller is one already */
	event->kept_timer_pool = pool;
	atomic_store_explicit(&event->kept_timer, timer, memory_order_release);
}

ze_event_handle_t xt_kept_timer_hold(struct xt_held_timers *held, ze_event_handle_t handle)
{
	struct xt_event *event = xt_event_find(handle);
	struct xt_timer *own = event && xt_event_has_timestamps(event) ? event->kept_timer : NULL;

	if (!own)
		return handle;

	struct xt_held_timer kept = hold(event->kept_timer_pool, own);

	/* Without memory it is held for good. */
	if (XT_GROW(held->items, held->capacity, held->count + 1))
		held->items[held->count++] = kept;
	return own->event;
}

void xt_kept_timers_pass_on(struct xt_held_timers *held, struct xt_pool *pool, struct xt_timers *timers)
{
	while (held->count && held->items[held->count - 1].pool == pool &&
	       XT_GROW(timers->items, timers->capacity, timers->count + 1)) {
		timers->items[timers->count++] = held->items[--held->count].timer;
		xt_pool_release(pool);
	}
}

void xt_kept_timers_release(struct xt_held_timers *held, bool is_idle)
{
	while (held->count)
		release(held->items[--held->count], is_idle);
}
