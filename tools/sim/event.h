/* Events and their pools. */
#pragma once

#include "command.h"
#include "signal_state.h"

#define SIM_COUNTER_LIST_KINDS                                                                               \
	(ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE)

/* Where a graph capture last recorded a signal of an event. */
struct sim_capture_mark {
	uint64_t capture; /* 0 for none */
	struct sim_ref list;
	size_t position;
};

struct sim_event {
	struct sim_object object;
	struct sim_signal *signal;
	struct sim_ref pool; /* empty for an event made without one */
	uint64_t cards;      /* one bit for each card that may signal it */
	ze_event_scope_flags_t signal_scope, wait_scope;
	bool has_stamps;
	ze_event_counter_based_flags_t counter_flags; /* nonzero if it was created counter-based */
	bool imported;                                /* counter-based, and signalled by another process */
	bool converted;                               /* ordinary, but counter-based until its next reset */
	atomic_bool stays_ordinary;                   /* and so keeps its signal for life */
	ze_kernel_timestamp_result_t cached_packets[SIM_MAX_TILES]; /* as of the last plain timestamp query */
	struct sim_capture_mark captured;
};

/* An event with a clear signal; a counter-based one starts out set. */
struct sim_event *sim_event_create(void *context, ze_event_counter_based_flags_t counter_flags,
				   bool has_stamps);
void sim_event_destroy(struct sim_event *event);

bool sim_event_is_counter_based(const struct sim_event *event);

/* A reset on the device ends the event's conversions for good. */
void sim_event_keep_ordinary(struct sim_event *event);

/* A regular list has recorded a signal of the event. If it is counter-based, it stops reading as complete,
 * and else it is never converted. */
void sim_event_reserve(struct sim_event *event);

/* The signal that this command, now submitted, is to set. The caller holds it. */
struct sim_signal *sim_event_claim(struct sim_event *event, const struct sim_command *command);

/* Write and read the bytes of an IPC handle. Importing gives NULL for a bad handle or a vanished exporter. */
void sim_ipc_export(char bytes[ZE_MAX_IPC_HANDLE_SIZE], const struct sim_shared *shared, uint32_t flags);
struct sim_shared *sim_ipc_import(const char bytes[ZE_MAX_IPC_HANDLE_SIZE], uint32_t *flags);

/* Tells the pool that one of its events is gone. */
void sim_event_pool_forget_event(struct sim_ref ref);
