#include "collector/level_zero/objects/lists.h"

#include "collector/core/harvest.h"
#include "collector/level_zero/objects/driver.h"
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
	struct xt_ze_device *device = xt_ze_device_get(handle, is_wanted);

	return device && xt_harvest_start() ? xt_pool_get(context, device) : NULL;
}

static struct xt_stream *open_stream(struct xt_pool *pool, const ze_command_queue_desc_t *desc, uint8_t flags)
{
	if (!pool)
		return NULL;

	struct xt_stream *stream = xt_stream_create(
		&pool->device->base, pool,
		flags | (xt_ze_device_is_copy_engine(pool->device, desc->ordinal) ? XT_STREAM_COPY_ENGINE
										  : 0));

	if (stream) {
		xt_pool_hold(pool);
		stream->is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	}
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
	list->is_copy_engine = list->pool && xt_ze_device_is_copy_engine(list->pool->device, ordinal);
	list->stream = NULL;
	list->recording = NULL;
	list->sequence.waits.count = list->held.count = 0;
	list->sequence.last_command = list->capture = list->timestamp_copies = 0;
	list->recent.count = list->recent.to_skip = 0;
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

void xt_list_remove(ze_command_list_handle_t handle)
{
	xt_handle_map_remove(&lists, handle);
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
		xt_harvest_end_stream(queue->stream, call->thread->commands);
	xt_handle_map_remove(&queues, handle);
}
