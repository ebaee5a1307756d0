/* The life of a command list. */
#include "list.h"

#include <stdlib.h>

ze_result_t zeCommandListCreate(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
				const ze_command_list_desc_t *desc, ze_command_list_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	if (desc->commandQueueGroupOrdinal >= SIM_ORDINAL_COUNT)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_list *list = SIM_NEW(list, context);

	list->device = device;
	list->ordinal = desc->commandQueueGroupOrdinal;
	list->flags = desc->flags;
	list->in_order = desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
	list->offloads_copies = desc->flags & ZE_COMMAND_LIST_FLAG_COPY_OFFLOAD_HINT;
	list->is_mutable = sim_chain_find(desc->pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC);
	*created = (ze_command_list_handle_t)list;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
					 const ze_command_queue_desc_t *desc,
					 ze_command_list_handle_t *created)
{
	SIM_ENTER();
	struct sim_queue *queue;

	SIM_TRY(sim_engine_create_queue(context, device, desc, &queue));
	struct sim_list *list = SIM_NEW(list, context);

	list->device = queue->device;
	list->queue = queue;
	list->ordinal = desc->ordinal;
	list->in_order = desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
	list->offloads_copies = desc->flags & ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT;
	*created = (ze_command_list_handle_t)list;
	return ZE_RESULT_SUCCESS;
}

void sim_list_note_run(struct sim_list *list, struct sim_queue *queue)
{
	list->last_queue = sim_ref_to(queue);
	list->last_sequence = queue->last_sequence;
}

void sim_list_check_idle(const struct sim_list *list)
{
	const struct sim_queue *queue = sim_ref_get(list->last_queue);

	if (queue && sim_engine_is_busy(queue, list->last_sequence))
		sim_misuse("list %p is still running", (const void *)list);
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	sim_list_check_idle(list);
	if (list->queue)
		sim_engine_destroy_queue(list->queue);
	sim_commands_clear(&list->commands);
	sim_object_destroy(&list->object);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListClose(ze_command_list_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	list->closed = !list->queue;
	list->updated = false;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	sim_list_check_idle(list);
	sim_commands_clear(&list->commands);
	list->closed = false;
	list->next_mutations = 0;
	list->last_queue = sim_ref_to(NULL);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t handle, uint64_t timeout)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	if (!list->queue)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	return sim_engine_wait_for_queue(list->queue, list->queue->last_sequence, timeout);
}

ze_result_t sim_list_check_executable(const ze_command_list_handle_t *handles, uint32_t count,
				      const struct sim_queue *queue)
{
	if (count == 0)
		return ZE_RESULT_ERROR_INVALID_SIZE;
	for (uint32_t i = 0; i < count; i++) {
		SIM_GET(list, list, handles[i]);
		if (!list->closed || list->updated)
			return ZE_RESULT_ERROR_INVALID_ARGUMENT;
		if (list->ordinal != queue->desc.ordinal)
			return ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE;
		if (list->device != queue->device)
			return sim_misuse("list %p was made for another device", (void *)list);
		SIM_TRY(sim_check_same_context(&list->object, &queue->object, "list"));
	}
	return ZE_RESULT_SUCCESS;
}

static ze_result_t append_lists(ze_command_list_handle_t handle, uint32_t count,
				ze_command_list_handle_t *handles, struct sim_sync sync)
{
	SIM_GET(list, list, handle);
	if (!list->queue)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	SIM_TRY(sim_list_check_executable(handles, count, list->queue));
	const struct sim_commands **runs = sim_alloc(count * sizeof(*runs));

	for (uint32_t i = 0; i < count; i++)
		runs[i] = &((struct sim_list *)handles[i])->commands;
	ze_result_t result = sim_list_append_span(list, runs, count, sync);

	for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS && !sim_ref_get(list->graph); i++)
		sim_list_note_run((struct sim_list *)handles[i], list->queue);
	free(runs);
	return result;
}

ze_result_t zeCommandListImmediateAppendCommandListsExp(ze_command_list_handle_t list, uint32_t count,
							ze_command_list_handle_t *lists,
							ze_event_handle_t signal, uint32_t wait_count,
							ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_lists(list, count, lists, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListImmediateAppendCommandListsWithParameters(
	ze_command_list_handle_t list, uint32_t count, ze_command_list_handle_t *lists, const void *chain,
	ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_lists(list, count, lists, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListGetDeviceHandle(ze_command_list_handle_t handle, ze_device_handle_t *device)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*device = (ze_device_handle_t)list->device;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetContextHandle(ze_command_list_handle_t handle, ze_context_handle_t *context)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*context = sim_ref_get(list->object.context);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetOrdinal(ze_command_list_handle_t handle, uint32_t *ordinal)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*ordinal = list->ordinal;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t handle, ze_bool_t *is_immediate)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*is_immediate = list->queue != NULL;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetFlags(ze_command_list_handle_t handle, ze_command_list_flags_t *flags)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*flags = list->flags;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListImmediateGetIndex(ze_command_list_handle_t handle, uint32_t *index)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	if (!list->queue)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	*index = list->queue->desc.index;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListImmediateGetFlags(ze_command_list_handle_t handle, ze_command_queue_flags_t *flags)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	if (!list->queue)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	*flags = list->queue->desc.flags;
	return ZE_RESULT_SUCCESS;
}
