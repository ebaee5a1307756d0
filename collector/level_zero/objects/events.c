#include "collector/level_zero/objects/events.h"

#include <sched.h>

#include "collector/core/capture.h"
#include "collector/level_zero/objects/driver.h"
#include "common/process_state.h"

struct event_pool {
	struct xt_handle handle;
	enum xt_event_kind kind;
	ze_event_counter_based_flags_t counter_flags;
	bool is_local;
	struct xt_event *events;
};

struct xt_handle_map xt_events XT_PROCESS_STATE;
atomic_bool xt_timestamp_events_exist;
static struct xt_handle_map event_pools XT_PROCESS_STATE;
static pthread_mutex_t membership_lock XT_PROCESS_STATE; /* guards each pool's list of events */

static enum xt_event_kind counter_kind(ze_event_counter_based_flags_t flags)
{
	if (flags & ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP)
		return XT_EVENT_COUNTER_HOST_TIMESTAMP;
	return flags & ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP ? XT_EVENT_COUNTER_TIMESTAMP
								    : XT_EVENT_COUNTER;
}

/* Without a kind of list, a counter-based event is for immediate ones. */
static ze_event_counter_based_flags_t with_list_kind(ze_event_counter_based_flags_t flags)
{
	return flags & ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE
		       ? flags
		       : flags | ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE;
}

/* 0 for a pool of ordinary events. */
static ze_event_counter_based_flags_t pool_counter_flags(const ze_event_pool_desc_t *desc)
{
	const ze_event_pool_counter_based_exp_desc_t *link =
		xt_chain_find(desc->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
	const uint32_t list_kinds =
		ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;

	return link ? with_list_kind(link->flags & list_kinds) : 0;
}

void xt_event_pool_add(ze_event_pool_handle_t handle, const ze_event_pool_desc_t *desc)
{
	struct event_pool *pool = xt_handle_map_claim(&event_pools, sizeof *pool);
	ze_event_pool_flags_t flags = desc ? desc->flags : 0;

	if (!pool)
		return;
	if (!desc && XT_ZE(zeEventPoolGetFlags)(handle, &flags))
		flags = 0;

	bool has_timestamps =
		flags & (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP);

	pool->kind = has_timestamps ? XT_EVENT_TIMESTAMP : XT_EVENT_PLAIN;
	pool->counter_flags = desc ? pool_counter_flags(desc) : 0;
	pool->is_local = desc && !pool->counter_flags && flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE &&
			 !(flags & ZE_EVENT_POOL_FLAG_IPC);
	pool->events = NULL;
	if (pool->counter_flags && has_timestamps)
		pool->counter_flags |= flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP
					       ? ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP
					       : ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP;
	if (pool->counter_flags)
		pool->kind = counter_kind(pool->counter_flags);
	xt_handle_map_publish(&event_pools, pool, handle);
}

ze_event_handle_t xt_event_pool_leftover(ze_event_pool_handle_t handle)
{
	struct event_pool *pool = xt_handle_map_find(&event_pools, handle);

	return pool && pool->events ? xt_event_handle(pool->events) : NULL;
}

void xt_event_pool_remove(ze_event_pool_handle_t handle)
{
	xt_handle_map_remove(&event_pools, handle);
}

static void leave_pool(struct xt_event *event)
{
	pthread_mutex_lock(&membership_lock);
	if (event->link_in_pool) {
		*event->link_in_pool = event->next_in_pool;
		if (event->next_in_pool)
			event->next_in_pool->link_in_pool = event->link_in_pool;
	}
	event->link_in_pool = NULL;
	pthread_mutex_unlock(&membership_lock);
}

/* A record comes back from its last use without a command, a kept timer, a deferred signal, users or a pool.
 */
static void add(ze_event_handle_t handle, enum xt_event_kind kind,
		ze_event_counter_based_flags_t counter_flags, struct event_pool *pool)
{
	struct xt_event *event = xt_handle_map_claim(&xt_events, sizeof *event);

	if (!event)
		return;
	leave_pool(event);
	event->kind = kind;
	event->has_pool = pool;
	event->is_kept_ordinary = false;
	event->is_local = pool && pool->is_local;
	event->counter_flags = counter_flags;
	if (xt_event_has_timestamps(event))
		xt_timestamp_events_exist = true;
	event->is_stale = xt_event_is_counter(event);
	event->last_recording = event->appended_to = event->capture = 0;
	xt_origin_store(&event->origin, xt_event_is_counter(event) ? XT_ORIGIN_OTHER : XT_ORIGIN_TO_COME);
	if (pool) {
		pthread_mutex_lock(&membership_lock);
		event->next_in_pool = pool->events;
		event->link_in_pool = &pool->events;
		if (pool->events)
			pool->events->link_in_pool = &event->next_in_pool;
		pool->events = event;
		pthread_mutex_unlock(&membership_lock);
	}
	xt_handle_map_publish(&xt_events, event, handle);
}

void xt_event_add(ze_event_handle_t handle, ze_event_pool_handle_t pool_handle)
{
	struct event_pool *pool = xt_handle_map_find(&event_pools, pool_handle);

	if (pool)
		add(handle, pool->kind, pool->counter_flags, pool);
}

void xt_event_add_counter(ze_event_handle_t handle, ze_event_counter_based_flags_t flags)
{
	add(handle, counter_kind(flags), with_list_kind(flags), NULL);
}

void xt_event_remove(struct xt_event *event)
{
	leave_pool(event);
	xt_origin_store(&event->origin, XT_ORIGIN_OTHER);
	xt_handle_map_remove(&xt_events, xt_event_handle(event));
}

void xt_event_enter(struct xt_event *event)
{
	event->users++;
	while (event->is_being_read)
		sched_yield();
}

bool xt_event_try_to_read(struct xt_event *event)
{
	event->is_being_read = true;
	if (!event->users)
		return true;
	event->is_being_read = false;
	return false;
}
