/* The program's command lists and queues. */
#pragma once

#include "collector/core/call.h"
#include "collector/level_zero/objects/events.h"
#include "collector/level_zero/objects/pool.h"

/* What one step of a list leaves for the next. */
struct xt_sequence {
	struct xt_waits waits;    /* that no command has yet taken as its own */
	struct xt_timers awaited; /* likewise: stand-ins, held until the device is past the waits for them */
	uint64_t last_command;
};

enum { XT_RECENT_BATCH = 16 };

/* See timing/recent.h. A command may have been settled and used again since, which its id shows. */
struct xt_recent {
	unsigned count;
	unsigned to_skip; /* commands, since the device was behind */
	struct xt_recent_command {
		struct xt_ze_command *command;
		uint64_t id;
	} items[2 * XT_RECENT_BATCH];
};

/* The program does not use one list from two threads at once, so these need no lock. */
struct xt_list {
	struct xt_handle handle;
	struct xt_pool *pool; /* NULL on a device that is not traced */
	bool is_wanted;       /* its device is to be traced, so without a pool its work counts as lost */
	uint32_t ordinal;
	bool is_immediate, is_in_order, is_copy_engine;
	bool may_offload;               /* it is immediate, and its copies may go to another engine */
	bool is_closed;                 /* and not reset since */
	struct xt_stream *stream;       /* of an immediate list that is traced */
	struct xt_recording *recording; /* of a regular list */
	struct xt_sequence sequence;
	struct xt_held_timers held; /* kept timers that it reads on the device */
	uint32_t timestamp_copies;
	uint64_t capture;   /* the graph capture that it last took part in */
	bool began_capture; /* that one, rather than joining it */

	/* What zeCommandListGetNextCommandIdExp has said of the next kernel. */
	bool next_is_mutable, next_may_change_signal;
	uint64_t next_id;

	struct xt_event *last_signal;
	ze_event_handle_t *waits; /* room for an append's waits, with stand-ins among them */
	size_t wait_capacity;
	struct xt_timer_cache timers;
	struct xt_recent recent;
};

struct xt_queue {
	struct xt_handle handle;
	struct xt_stream *stream; /* NULL on a device that is not traced */
};

/* A stream holds its pool. */
static inline struct xt_pool *xt_stream_pool(const struct xt_stream *stream)
{
	return stream->owner;
}

struct xt_list *xt_list_find(ze_command_list_handle_t handle);

static inline ze_command_list_handle_t xt_list_handle(const struct xt_list *list)
{
	return (ze_command_list_handle_t)list->handle.key;
}

void xt_list_add_immediate(ze_command_list_handle_t handle, ze_context_handle_t context,
			   ze_device_handle_t device, const ze_command_queue_desc_t *desc);

void xt_list_add_regular(ze_command_list_handle_t handle, ze_context_handle_t context,
			 ze_device_handle_t device, const ze_command_list_desc_t *desc);

/* Appends a signal of this event that comes once all that was appended before it is over. */
ze_result_t xt_list_signal_behind(const struct xt_list *list, bool is_recorded, ze_event_handle_t event);

void xt_list_remove(ze_command_list_handle_t handle);

struct xt_queue *xt_queue_find(ze_command_queue_handle_t handle);

void xt_queue_add(ze_command_queue_handle_t handle, ze_context_handle_t context, ze_device_handle_t device,
		  const ze_command_queue_desc_t *desc);

void xt_queue_remove(struct xt_call *call, ze_command_queue_handle_t handle);
