/* Timers, which are the tracer's own timestamp events, and the pool of them for one device in one context. */
#pragma once

#include "collector/level_zero/objects/device.h"
#include "common/inlining.h"
#include "common/level_zero.h"
#include "common/prefetch.h"
#include "common/stock.h"

/* A signal with the host's scope makes all earlier writes visible to the host. On Arc A-series and integrated
 * GPUs that takes a barrier and a flush of the L3 cache. The timestamps themselves need neither. */
enum xt_scope { XT_SCOPE_HOST, XT_SCOPE_NONE, XT_SCOPES };

/* Spare timers are kept apart by their scope, and by whether they are only ever given to an append that
 * itself makes them read as unsignalled. Those need no reset. */
enum { XT_TIMER_STOCKS = 2 * XT_SCOPES };

static inline unsigned xt_timer_stock(enum xt_scope scope, bool is_reset_by_append)
{
	return scope + XT_SCOPES * is_reset_by_append;
}

struct xt_timer {
	ze_event_handle_t event;
	struct xt_timer_block *block; /* NULL for an adopted one */
	atomic_uint holders;
	atomic_uint watchers; /* threads of the program's that wait on it as a stand-in */
	uint8_t stock;
	bool is_spoilt; /* the device may yet signal it, so it is never used again */
	/* No reset undoes these two, so the event is made anew. */
	bool holds_printf; /* the driver has tied a kernel's printf buffer to it, which a wait would print */
	bool may_convert;  /* see xt_timer_take_convertible */
	/* `known` has the times of its latest use. One that is not reset after that shows them until its next
	 * use is over. */
	bool times_are_known, is_unreset;
	struct xt_ticks known;
};

static inline enum xt_scope xt_timer_scope(const struct xt_timer *timer)
{
	return timer->stock % XT_SCOPES;
}

/* In place of a reset, for one whose times are known. */
static inline void xt_timer_leave_unreset(struct xt_timer *timer)
{
	timer->times_are_known = false;
	timer->is_unreset = true;
}

struct xt_timers {
	struct xt_timer **items;
	size_t count, capacity;
};

/* One user's spare timers. All zero is none. */
struct xt_timer_cache {
	struct xt_stock_cache of[XT_TIMER_STOCKS];
};

/* A timer of any pool. Each of these holds its timer and its pool. */
struct xt_held_timers {
	struct xt_held_timer {
		struct xt_pool *pool;
		struct xt_timer *timer;
	} * items;
	size_t count, capacity;
};

/* Host memory for copies of timestamps. It is used again and not freed, since the driver may hold the lock
 * that freeing needs while one of the program's calls waits for the device. */
struct xt_slots {
	struct xt_slots *next;
	size_t capacity;
	ze_kernel_timestamp_result_t *items;
};

struct xt_pool {
	struct xt_pool *next;
	ze_context_handle_t context;
	struct xt_ze_device *device;
	atomic_uint holders;
	bool is_closed; /* under the device's lock: the context is gone, and every timer with it */
	_Atomic(struct xt_query_supply *) queries; /* these two belong to the metrics */
	const struct xt_query_ops *query_ops;
	_Alignas(64) struct xt_stock timers[XT_TIMER_STOCKS];
	_Alignas(64) struct xt_timer_cache released; /* under the device's lock */
	struct xt_slots *spare_slots;                /* likewise */
	pthread_mutex_t growth_lock;
	struct xt_timer_block *blocks;
	ze_command_list_handle_t never_run;
	unsigned never_run_count;
};

/* Takes the lock of its device. */
static inline void xt_pool_lock(const struct xt_pool *pool)
{
	pthread_mutex_lock(&pool->device->base.lock);
}

static inline void xt_pool_unlock(const struct xt_pool *pool)
{
	pthread_mutex_unlock(&pool->device->base.lock);
}

/* The caller holds the pool until xt_pool_release. NULL without memory. */
struct xt_pool *xt_pool_get(ze_context_handle_t context, struct xt_ze_device *device);

static inline struct xt_pool *xt_pool_hold(struct xt_pool *pool)
{
	if (pool)
		pool->holders++;
	return pool;
}

/* Accepts NULL. */
void xt_pool_release(struct xt_pool *pool);

/* Takes one of this context's pools out of the list, with the list's hold on it; NULL when none is left. */
struct xt_pool *xt_pool_detach(ze_context_handle_t context);

/* Destroys all that the pool has made in its context. Takes the device's lock. */
void xt_pool_close(struct xt_pool *pool);

/* On an in-order immediate list the driver turns an event into a counter-based one, unless it has ever been
 * appended to another kind of list. This appends it to one that never runs. */
bool xt_pool_keep_ordinary(struct xt_pool *pool, ze_event_handle_t event);

bool xt_pool_grow(struct xt_pool *pool, struct xt_stock_cache *cache, unsigned stock);

/* Empties the cache into the pool. */
void xt_timers_return(struct xt_pool *pool, struct xt_timer_cache *cache);

/* The driver's object behind the handle. Accepts NULL. */
static inline void xt_timer_prefetch_event(const struct xt_timer *timer)
{
	enum { EVENT_OBJECT_BYTES = 768 };

	if (timer)
		xt_prefetch(timer->event, EVENT_OBJECT_BYTES);
}

/* A timer with one holder, or NULL if the driver gives no more events. */
static inline struct xt_timer *xt_timer_take_from(struct xt_pool *pool, struct xt_timer_cache *cache,
						  unsigned stock)
{
	struct xt_stock_cache *spares = &cache->of[stock];
	struct xt_timer *timer = xt_stock_take(&pool->timers[stock], spares);

	if (XT_SELDOM(!timer) && xt_pool_grow(pool, spares, stock))
		timer = spares->items[--spares->count];
	if (XT_USUALLY(timer))
		atomic_store_explicit(&timer->holders, 1, memory_order_relaxed);
	/* The harvester has had the next ones in its cache. */
	if (XT_USUALLY(spares->count > 1))
		xt_prefetch(spares->items[spares->count - 2], 1);
	if (XT_USUALLY(spares->count))
		xt_timer_prefetch_event(spares->items[spares->count - 1]);
	return timer;
}

static inline struct xt_timer *xt_timer_take(struct xt_pool *pool, struct xt_timer_cache *cache)
{
	return xt_timer_take_from(pool, cache, xt_timer_stock(XT_SCOPE_HOST, false));
}

/* One that the driver may turn into a counter-based event. Where work spreads over tiles, no other reads as
 * signalled after a copy that an in-order list has offloaded. */
struct xt_timer *xt_timer_take_convertible(struct xt_pool *pool, struct xt_timer_cache *cache);

/* Makes a timer of an event that the program is done with, and that is destroyed on release. NULL without
 * memory. */
struct xt_timer *xt_timer_adopt(ze_event_handle_t event);

/* Under the device's lock. Accepts NULL. `is_idle` says that the device will not touch the timer again. */
void xt_timer_release(struct xt_pool *pool, struct xt_timer *timer, bool is_idle);

/* The same for all of these, which leaves none. */
void xt_timers_release(struct xt_pool *pool, struct xt_timers *timers, bool is_idle);

/* Under the device's lock. */
bool xt_timer_reset(struct xt_timer *timer);

/* Never waits. */
ze_result_t xt_event_poll(ze_event_handle_t event);

/* Polls for at most 2 ms, for a timer that follows right behind work that is known to be over. */
bool xt_timer_await_briefly(const struct xt_timer *timer);

/* Room for one event's timestamps that goes with this timer and that the device can write; NULL without
 * memory. */
ze_kernel_timestamp_result_t *xt_timer_slot(struct xt_pool *pool, struct xt_timer *timer);

/* At least `count` of them, zeroed; NULL without memory. Takes the device's lock, under which they are given
 * back. */
struct xt_slots *xt_slots_take(struct xt_pool *pool, size_t count);
void xt_slots_give_back(struct xt_pool *pool, struct xt_slots *slots);
