#include "collector/level_zero/objects/pool.h"

#include <stdlib.h>

#include "collector/level_zero/objects/driver.h"
#include "common/inlining.h"
#include "common/process_state.h"
#include "common/stamp.h"

enum { TIMERS_PER_BLOCK = 256, MOST_NEVER_RUN = 512, BRIEF_NS = 2 * XT_MILLISECOND };

struct xt_timer_block {
	struct xt_timer_block *next;
	ze_event_pool_handle_t events;
	ze_kernel_timestamp_result_t *slots;
	uint32_t count;
	struct xt_timer timers[TIMERS_PER_BLOCK];
};

static struct {
	pthread_mutex_t lock;
	struct xt_pool *first;
} pools XT_PROCESS_STATE;

struct xt_pool *xt_pool_get(ze_context_handle_t context, struct xt_ze_device *device)
{
	pthread_mutex_lock(&pools.lock);

	struct xt_pool *pool = pools.first;

	while (pool && (pool->context != context || pool->device != device))
		pool = pool->next;
	if (!pool) {
		pool = aligned_alloc(_Alignof(struct xt_pool), sizeof *pool);
		if (pool) {
			*pool = (struct xt_pool){
				.next = pools.first, .context = context, .device = device, .holders = 1};
			pools.first = pool;
		}
	}
	xt_pool_hold(pool);
	pthread_mutex_unlock(&pools.lock);
	return pool;
}

struct xt_pool *xt_pool_detach(ze_context_handle_t context)
{
	pthread_mutex_lock(&pools.lock);

	struct xt_pool **link = &pools.first;

	while (*link && (*link)->context != context)
		link = &(*link)->next;

	struct xt_pool *pool = *link;

	if (pool)
		*link = pool->next;
	pthread_mutex_unlock(&pools.lock);
	return pool;
}

void xt_pool_release(struct xt_pool *pool)
{
	if (!pool || --pool->holders)
		return;
	for (struct xt_timer_block *block = pool->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	for (int stock = 0; stock < XT_TIMER_STOCKS; stock++)
		free(pool->timers[stock].items);
	free(pool);
}

void xt_pool_close(struct xt_pool *pool)
{
	xt_pool_lock(pool);
	pool->is_closed = true;
	xt_pool_unlock(pool);
	for (struct xt_slots *slots; (slots = pool->spare_slots); free(slots)) {
		pool->spare_slots = slots->next;
		XT_ZE(zeMemFree)(pool->context, slots->items);
	}
	if (pool->never_run)
		XT_ZE(zeCommandListDestroy)(pool->never_run);
	for (struct xt_timer_block *block = pool->blocks; block; block = block->next) {
		for (uint32_t i = 0; i < block->count; i++)
			if (block->timers[i].event)
				XT_ZE(zeEventDestroy)(block->timers[i].event);
		XT_ZE(zeEventPoolDestroy)(block->events);
		if (block->slots)
			XT_ZE(zeMemFree)(pool->context, block->slots);
	}
}

/* Under the growth lock. */
static bool keep_ordinary(struct xt_pool *pool, ze_event_handle_t event)
{
	ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};

	if (!pool->never_run &&
	    XT_ZE(zeCommandListCreate)(pool->context, pool->device->info.handle, &desc, &pool->never_run))
		pool->never_run = NULL;
	if (pool->never_run && ++pool->never_run_count % MOST_NEVER_RUN == 0)
		XT_ZE(zeCommandListReset)(pool->never_run);
	return pool->never_run && !XT_ZE(zeCommandListAppendSignalEvent)(pool->never_run, event);
}

XT_RARE bool xt_pool_keep_ordinary(struct xt_pool *pool, ze_event_handle_t event)
{
	pthread_mutex_lock(&pool->growth_lock);

	bool is_kept = keep_ordinary(pool, event);

	pthread_mutex_unlock(&pool->growth_lock);
	return is_kept;
}

/* Counter-based timers would share locks and allocations with their list, over which the harvester and the
 * program's thread would then fight. And after a kernel has signalled one, a refused append makes the next
 * wait for the list hang. */
static bool create_event(struct xt_pool *pool, struct xt_timer *timer)
{
	ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
				.index = (uint32_t)(timer - timer->block->timers),
				.signal =
					xt_timer_scope(timer) == XT_SCOPE_HOST ? ZE_EVENT_SCOPE_FLAG_HOST : 0,
				.wait = ZE_EVENT_SCOPE_FLAG_HOST};

	if (!XT_TRY(zeEventCreate, timer->block->events, &desc, &timer->event))
		timer->event = NULL;
	else if (!timer->may_convert)
		keep_ordinary(pool, timer->event);
	return timer->event;
}

static bool add_block(struct xt_pool *pool)
{
	ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
					      ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
				     .count = TIMERS_PER_BLOCK};
	struct xt_timer_block *block = calloc(1, sizeof *block);

	if (!block ||
	    !XT_TRY(zeEventPoolCreate, pool->context, &desc, 1, &pool->device->info.handle, &block->events)) {
		free(block);
		return false;
	}
	block->next = pool->blocks;
	pool->blocks = block;
	return true;
}

XT_RARE bool xt_pool_grow(struct xt_pool *pool, struct xt_stock_cache *cache, unsigned stock)
{
	pthread_mutex_lock(&pool->growth_lock);
	while (cache->count < XT_CACHE_SIZE &&
	       ((pool->blocks && pool->blocks->count < TIMERS_PER_BLOCK) || add_block(pool))) {
		struct xt_timer *timer = &pool->blocks->timers[pool->blocks->count];

		timer->block = pool->blocks;
		timer->stock = (uint8_t)stock;
		if (!create_event(pool, timer))
			break;
		pool->blocks->count++;
		cache->items[cache->count++] = timer;
	}
	pthread_mutex_unlock(&pool->growth_lock);
	return cache->count;
}

void xt_timers_return(struct xt_pool *pool, struct xt_timer_cache *cache)
{
	for (int stock = 0; stock < XT_TIMER_STOCKS; stock++)
		xt_stock_return(&pool->timers[stock], &cache->of[stock]);
}

static XT_RARE bool renew(struct xt_pool *pool, struct xt_timer *timer, bool may_convert)
{
	timer->holds_printf = timer->times_are_known = timer->is_unreset = false;
	timer->may_convert = may_convert;
	pthread_mutex_lock(&pool->growth_lock);

	bool is_renewed = XT_TRY(zeEventDestroy, timer->event) && create_event(pool, timer);

	pthread_mutex_unlock(&pool->growth_lock);
	return is_renewed;
}

struct xt_timer *xt_timer_take_convertible(struct xt_pool *pool, struct xt_timer_cache *cache)
{
	struct xt_timer *timer = xt_timer_take(pool, cache);

	return timer && renew(pool, timer, true) ? timer : NULL;
}

struct xt_timer *xt_timer_adopt(ze_event_handle_t event)
{
	struct xt_timer *timer = malloc(sizeof *timer);

	if (timer)
		*timer = (struct xt_timer){.event = event, .holders = 1};
	return timer;
}

bool xt_timer_reset(struct xt_timer *timer)
{
	timer->times_are_known = timer->is_unreset = false;
	return XT_TRY(zeEventHostReset, timer->event);
}

static bool make_ready(struct xt_pool *pool, struct xt_timer *timer)
{
	if (timer->holds_printf || timer->may_convert)
		return renew(pool, timer, false);
	if (timer->stock != xt_timer_stock(xt_timer_scope(timer), true) || !timer->times_are_known)
		return xt_timer_reset(timer);
	xt_timer_leave_unreset(timer);
	return true;
}

void xt_timer_release(struct xt_pool *pool, struct xt_timer *timer, bool is_idle)
{
	if (!timer)
		return;
	timer->is_spoilt |= !is_idle;
	if (timer->holders > 1 && --timer->holders)
		return;
	if (XT_SELDOM(!timer->block)) {
		if (!pool->is_closed)
			XT_ZE(zeEventDestroy)(timer->event);
		free(timer);
	} else if (!timer->is_spoilt && !pool->is_closed && make_ready(pool, timer)) {
		xt_stock_give(&pool->timers[timer->stock], &pool->released.of[timer->stock], timer);
	}
}

void xt_timers_release(struct xt_pool *pool, struct xt_timers *timers, bool is_idle)
{
	while (timers->count)
		xt_timer_release(pool, timers->items[--timers->count], is_idle);
}

/* zeEventQueryStatus can block for seconds. */
ze_result_t xt_event_poll(ze_event_handle_t event)
{
	ze_result_t result = XT_ZE(zeEventHostSynchronize)(event, 0);

	if (result != ZE_RESULT_NOT_READY)
		xt_driver_check(XT_zeEventHostSynchronize, result);
	return result;
}

bool xt_timer_await_briefly(const struct xt_timer *timer)
{
	return XT_ZE(zeEventHostSynchronize)(timer->event, BRIEF_NS) == ZE_RESULT_SUCCESS;
}

/* Zeroed memory that the device can write and the host can read, or NULL. */
static void *allocate(struct xt_pool *pool, size_t size)
{
	ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
	void *memory;

	return XT_TRY(zeMemAllocHost, pool->context, &desc, size, 64, &memory) ? memset(memory, 0, size)
									       : NULL;
}

ze_kernel_timestamp_result_t *xt_timer_slot(struct xt_pool *pool, struct xt_timer *timer)
{
	struct xt_timer_block *block = timer->block;

	pthread_mutex_lock(&pool->growth_lock);
	if (!block->slots)
		block->slots = allocate(pool, TIMERS_PER_BLOCK * sizeof *block->slots);

	ze_kernel_timestamp_result_t *slot = block->slots ? &block->slots[timer - block->timers] : NULL;

	pthread_mutex_unlock(&pool->growth_lock);
	return slot;
}

struct xt_slots *xt_slots_take(struct xt_pool *pool, size_t count)
{
	size_t capacity = 1;
	struct xt_slots **link = &pool->spare_slots;

	while (capacity < count)
		capacity *= 2;
	xt_pool_lock(pool);
	while (*link && (*link)->capacity != capacity)
		link = &(*link)->next;

	struct xt_slots *slots = *link;

	if (slots)
		*link = slots->next;
	xt_pool_unlock(pool);
	if (slots) {
		memset(slots->items, 0, count * sizeof *slots->items);
	} else if ((slots = malloc(sizeof *slots))) {
		*slots = (struct xt_slots){NULL, capacity, allocate(pool, capacity * sizeof *slots->items)};
		if (!slots->items) {
			free(slots);
			return NULL;
		}
	}
	return slots;
}

void xt_slots_give_back(struct xt_pool *pool, struct xt_slots *slots)
{
	slots->next = pool->spare_slots;
	pool->spare_slots = slots;
}
