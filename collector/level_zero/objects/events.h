/* The program's events: what kind each one is, and what was last done to it. */
#pragma once

#include "collector/core/dependencies.h"
#include "common/handle_map.h"
#include "common/level_zero.h"
#include "common/prefetch.h"

enum xt_event_kind {
	XT_EVENT_NONE,
	XT_EVENT_PLAIN,
	XT_EVENT_TIMESTAMP,
	XT_EVENT_COUNTER,
	XT_EVENT_COUNTER_TIMESTAMP,
	XT_EVENT_COUNTER_HOST_TIMESTAMP, /* the driver also maps its timestamps to the host's clock */
	XT_EVENT_KINDS,
};

/* The signal that an event with a stand-in has yet to get from the host. It belongs to timing/stand_ins.c,
 * and all zero is none. */
struct xt_deferred_signal {
	atomic_int state;
	bool is_awaited;
	atomic_bool is_listed;
	struct xt_timer *timer, *marker;
	const struct xt_pool *pool;
	struct xt_event *next;
};

struct xt_event {
	struct xt_handle handle;
	enum xt_event_kind kind;
	ze_event_counter_based_flags_t counter_flags;
	bool has_pool;
	bool is_local; /* ordinary, visible to the host, and to no other process */
	atomic_bool is_kept_ordinary;
	struct xt_origin origin;

	atomic_bool is_stale; /* it may still read as signalled from an earlier use */
	_Atomic(struct xt_ze_command *)
		command; /* the unsettled one whose times it holds, or its kept timer does */
	_Atomic(struct xt_ze_device *) command_device; /* whose lock guards `command` */
	atomic_int users; /* calls of the program's that are using it; see xt_event_enter */
	atomic_bool is_being_read;

	/* The timer of the command that last signals it, where the program needs that; see
	 * timing/kept_timers.h. */
	_Atomic(struct xt_timer *) kept_timer;
	struct xt_pool *kept_timer_pool;

	_Atomic uint64_t last_recording; /* the newest recording that has borrowed it */
	_Atomic uint64_t appended_to; /* the recording that got its last signal, or 0 for an immediate list */
	_Atomic uint64_t capture;     /* the graph capture in which it was last signalled */

	/* What the list that last signalled it signalled next: a hint, which may be stale. */
	_Atomic(struct xt_event *) successor;
	_Atomic(ze_event_handle_t) successor_handle;

	struct xt_event *next_in_pool, **link_in_pool;
	struct xt_deferred_signal deferred;
};

static inline bool xt_event_is_counter(const struct xt_event *event)
{
	return event->kind >= XT_EVENT_COUNTER;
}

static inline bool xt_event_has_timestamps(const struct xt_event *event)
{
	return event->kind != XT_EVENT_PLAIN && event->kind != XT_EVENT_COUNTER;
}

/* Whether the event, which may be NULL, shows what this recording's runs do to it. A counter-based one shows
 * only the command that was last appended with it. */
static inline bool xt_event_follows(const struct xt_event *event, uint64_t recording)
{
	return event && (!xt_event_is_counter(event) || event->appended_to == recording);
}

static inline ze_event_handle_t xt_event_handle(const struct xt_event *event)
{
	return (ze_event_handle_t)event->handle.key;
}

extern struct xt_handle_map xt_events __attribute__((visibility("hidden")));

/* Most programs make none, and their waits then need no guarding. */
extern atomic_bool xt_timestamp_events_exist __attribute__((visibility("hidden")));

/* NULL for no event, and for one whose creation was not seen. */
static inline struct xt_event *xt_event_find(ze_event_handle_t handle)
{
	return xt_handle_map_find(&xt_events, handle);
}

/* Runtimes recycle events in a ring, which may be larger than the cache. So this asks for the record of the
 * one that followed `event` the last time round. `last` is the list's previous event. */
static inline void xt_event_anticipate(struct xt_event **last, struct xt_event *event)
{
	xt_prefetch(event->successor, sizeof *event);
	xt_handle_map_prefetch(&xt_events, event->successor_handle);
	if (*last && (*last)->successor != event) {
		atomic_store_explicit(&(*last)->successor, event, memory_order_relaxed);
		atomic_store_explicit(&(*last)->successor_handle, xt_event_handle(event),
				      memory_order_relaxed);
	}
	*last = event;
}

/* `desc` is NULL for a pool that was opened from another process. */
void xt_event_pool_add(ze_event_pool_handle_t handle, const ze_event_pool_desc_t *desc);

/* Any event that the program has left in the pool, or NULL. */
ze_event_handle_t xt_event_pool_leftover(ze_event_pool_handle_t handle);

void xt_event_pool_remove(ze_event_pool_handle_t handle);

void xt_event_add(ze_event_handle_t handle, ze_event_pool_handle_t pool);

void xt_event_add_counter(ze_event_handle_t handle, ze_event_counter_based_flags_t flags);

void xt_event_remove(struct xt_event *event);

/* The driver's events are not safe to poll while another thread uses them, whatever the specification says: a
 * successful poll takes away state that the other may be reading. So the program's calls enter and leave the
 * events that the harvester might read, and the harvester reads only an event that it can have to itself. */
void xt_event_enter(struct xt_event *event);

static inline void xt_event_leave(struct xt_event *event)
{
	event->users--;
}

/* On success the caller clears is_being_read afterwards. */
bool xt_event_try_to_read(struct xt_event *event);
