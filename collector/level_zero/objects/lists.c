#include "collector/level_zero/objects/lists.h"

#include <stdlib.h>

#include "collector/core/harvest.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/runs.h"
#include "common/process_state.h"

static struct xt_handle_map lists XT_PROCESS_STATE, queues XT_PROCESS_STATE;

struct xt_list *xt_list_find(ze_command_list_handle_t handle)
{
	return xt_handle_map_find(&lists, handle);
}

struct xt_queue *xt_queue_find(ze_command_queue_handle_t handle)
{
	return xt_handle_map_find(&queues, handle);
}

static struct xt_pool *pool_for(ze_context_handle_t context, ze_device_handle_t handle, bool *is_wanted)
{
	struct xt_device *device = xt_device_get(handle, is_wanted);

	return device && xt_harvest_start() ? xt_pool_get(context, device) : NULL;
}

static struct xt_stream *open_stream(struct xt_pool *pool, const ze_command_queue_desc_t *desc, uint8_t flags)
{
	if (!pool)
		return NULL;

	struct xt_stream *stream = xt_stream_create(
		pool,
		flags | (xt_device_is_copy_engine(pool->device, desc->ordinal) ? XT_STREAM_COPY_ENGINE : 0));

	if (stream)
		stream->is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	return stream;
}

/* Leaves the handle alone, which a reader may be looking at, and the room in the arrays. */
static struct xt_list *claim_list(ze_context_handle_t context, ze_device_handle_t device, uint32_t ordinal)
{
	struct xt_list *list = xt_handle_map_claim(&lists, sizeof *list);

	if (!list)
		return NULL;
	list->pool = pool_for(context, device, &list->is_wanted);
	list->ordinal = ordinal;
	list->is_copy_engine = list->pool && xt_device_is_copy_engine(list->pool->device, ordinal);
	list->stream = NULL;
	list->recording = NULL;
	list->sequence.waits.count = list->held.count = 0;
	list->sequence.last_command = list->capture = list->rescues = list->recent.count = 0;
	list->is_closed = list->next_is_mutable = list->began_capture = false;
	return list;
}

void xt_list_add_immediate(ze_command_list_handle_t handle, ze_context_handle_t context,
			   ze_device_handle_t device, const ze_command_queue_desc_t *desc)
{
	struct xt_list *list = claim_list(context, device, desc->ordinal);

	if (!list)
		return;
	list->is_immediate = true;
	list->is_in_order = desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
	list->may_offload = desc->flags & ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT || desc->pNext;
	list->stream = open_stream(list->pool, desc,
				   XT_STREAM_IMMEDIATE | (list->is_in_order ? XT_STREAM_IN_ORDER : 0));
	xt_handle_map_publish(&lists, list, handle);
}

void xt_list_add_regular(ze_command_list_handle_t handle, ze_context_handle_t context,
			 ze_device_handle_t device, const ze_command_list_desc_t *desc)
{
	struct xt_list *list = claim_list(context, device, desc->commandQueueGroupOrdinal);

	if (!list)
		return;
	list->is_immediate = list->may_offload = false;
	list->is_in_order = desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
	xt_handle_map_publish(&lists, list, handle);
}

/* After a full barrier on an immediate list, a copy that the driver makes on the CPU first waits for all of
 * the list's work, which may itself be waiting for the program. A barrier over no memory has no such effect,
 * but holds only a compute engine. A copy engine flushes before every signal. */
static bool try_signal_behind(const struct xt_list *list, bool is_recorded, ze_event_handle_t event)
{
	ze_command_list_handle_t handle = xt_list_handle(list);

	if (list->is_in_order || (!is_recorded && list->is_copy_engine))
		return XT_TRY(zeCommandListAppendSignalEvent, handle, event);
	if (!is_recorded && !list->may_offload)
		return XT_TRY(zeCommandListAppendMemoryRangesBarrier, handle, 0, &(size_t){0},
			      &(const void *){NULL}, event, 0, NULL);
	return XT_TRY(zeCommandListAppendBarrier, handle, event, 0, NULL);
}

/* A wait on the timer would do on an out-of-order list, and stalls the engine just as a barrier does. But the
 * timer could then not be reset until the device was known to be past that wait. A barrier is also the second
 * try. */
ze_result_t xt_list_signal_behind(const struct xt_list *list, bool is_recorded, ze_event_handle_t event)
{
	if (try_signal_behind(list, is_recorded, event))
		return ZE_RESULT_SUCCESS;
	return XT_ZE(zeCommandListAppendBarrier)(xt_list_handle(list), event, 0, NULL);
}

void xt_list_end_recording(struct xt_list *list, struct xt_recording *recording)
{
	if (!recording || !recording->has_commands || recording->end || recording->pool != list->pool)
		return;

	struct xt_timer *end = xt_timer_take(list->pool, &list->timers);

	xt_timers_return(list->pool, &list->timers);
	if (end && xt_list_signal_behind(list, true, end->event) == ZE_RESULT_SUCCESS)
		recording->end = end;
}

void xt_list_close(ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (!list || list->is_immediate)
		return;
	list->is_closed = true;
	if (list->recording)
		list->recording->late_count = 0;
	xt_list_end_recording(list, list->recording);
}

ze_result_t xt_list_reset(struct xt_call *call, ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (list)
		xt_runs_catch_up(list->recording);

	ze_result_t result = xt_call_forward(call);

	if (list && !list->is_immediate && result == ZE_RESULT_SUCCESS) {
		xt_recording_release(list->recording);
		xt_twins_release(&list->held, true);
		list->recording = NULL;
		list->is_closed = list->next_is_mutable = false;
	}
	return result;
}

/* An event keeps a pointer into the immediate list that signals it, and the driver writes through that
 * pointer when the event is first found signalled. So all must be read while the list exists. The wait is one
 * that the driver itself is about to make. */
static void drain_immediate(const struct xt_list *list)
{
	if (!list->stream || list->pool->is_closed)
		return;

	bool is_recalled = xt_harvest_recall();

	if (xt_driver_require(list->pool->device->info.driver, XT_zeCommandListHostSynchronize))
		XT_ZE(zeCommandListHostSynchronize)(xt_list_handle(list), UINT64_MAX);
	xt_harvest_dismiss(is_recalled);
	xt_harvest_await();
}

static void release_awaited(struct xt_list *list)
{
	if (!list->sequence.awaited.count)
		return;
	pthread_mutex_lock(&list->pool->device->lock);
	xt_timers_release(list->pool, &list->sequence.awaited, true);
	pthread_mutex_unlock(&list->pool->device->lock);
}

/* The record is gone before the driver can give the handle to another thread. */
ze_result_t xt_list_destroy(struct xt_call *call, ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (!list)
		return xt_call_forward(call);

	struct xt_recording *recording = list->recording;
	struct xt_held_twins held = list->held;
	bool was_captured = list->capture;

	xt_runs_catch_up(list->recording);
	drain_immediate(list);
	release_awaited(list);
	xt_harvest_end_stream(list->stream, &call->thread->commands);
	if (list->pool)
		xt_timers_return(list->pool, &list->timers);
	xt_pool_release(list->pool);
	list->held = (struct xt_held_twins){0};
	xt_handle_map_remove(&lists, handle);

	ze_result_t result = xt_call_forward(call);

	xt_recording_release(recording);
	xt_twins_release(&held, !was_captured);
	free(held.items);
	return result;
}

void xt_queue_add(ze_command_queue_handle_t handle, ze_context_handle_t context, ze_device_handle_t device,
		  const ze_command_queue_desc_t *desc)
{
	struct xt_queue *queue = xt_handle_map_claim(&queues, sizeof *queue);

	if (!queue)
		return;

	struct xt_pool *pool = pool_for(context, device, &(bool){false});

	queue->stream = open_stream(pool, desc, 0);
	xt_pool_release(pool);
	xt_handle_map_publish(&queues, queue, handle);
}

void xt_queue_remove(struct xt_call *call, ze_command_queue_handle_t handle)
{
	struct xt_queue *queue = xt_queue_find(handle);

	if (queue)
		xt_harvest_end_stream(queue->stream, &call->thread->commands);
	xt_handle_map_remove(&queues, handle);
}

void xt_context_close(ze_context_handle_t context)
{
	struct xt_pool *pool = xt_pool_detach(context);

	if (pool)
		xt_harvest_catch_up();
	for (; pool; pool = xt_pool_detach(context)) {
		xt_pool_close(pool);
		xt_metrics_close_pool(pool);
		xt_pool_release(pool);
	}
}
