/* Command queues and fences. */
#include "engine.h"
#include "list.h"

struct sim_fence {
	struct sim_object object;
	struct sim_ref queue;
	bool armed;        /* since its last reset, it was passed to an execution or created signalled */
	uint64_t sequence; /* the job that signals it */
};

ze_result_t zeCommandQueueCreate(ze_context_handle_t context, ze_device_handle_t device,
				 const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *created)
{
	SIM_ENTER();
	struct sim_queue *queue;

	SIM_TRY(sim_engine_create_queue(context, device, desc, &queue));
	*created = (ze_command_queue_handle_t)queue;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	sim_engine_destroy_queue(queue);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(struct sim_queue *queue, struct sim_list *list)
{
	static const struct sim_command end_of_list = {
		.action = SIM_MARK, .after_earlier = true, .before_later = true};

	for (size_t i = 0; i < list->commands.count; i++)
		SIM_TRY(sim_engine_submit(queue, &list->commands.items[i]));
	sim_list_note_run(list, queue);
	return sim_engine_submit(queue, &end_of_list);
}

ze_result_t zeCommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
					      ze_command_list_handle_t *lists, ze_fence_handle_t fence_handle)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	struct sim_fence *signalled = NULL;

	if (fence_handle) {
		SIM_GET(fence, fence, fence_handle);
		if (sim_ref_get(fence->queue) != queue)
			return sim_misuse("fence %p belongs to another queue", (void *)fence);
		signalled = fence;
	}
	SIM_TRY(sim_list_check_executable(lists, count, queue));
	for (uint32_t i = 0; i < count; i++)
		SIM_TRY(execute(queue, (struct sim_list *)lists[i]));
	if (signalled) {
		signalled->armed = true;
		signalled->sequence = queue->last_sequence;
	}
	return sim_engine_end_submission(queue);
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t handle, uint64_t timeout)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	return sim_engine_wait_for_queue(queue, queue->last_sequence, timeout);
}

ze_result_t zeCommandQueueGetOrdinal(ze_command_queue_handle_t handle, uint32_t *ordinal)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	*ordinal = queue->desc.ordinal;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueGetIndex(ze_command_queue_handle_t handle, uint32_t *index)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	*index = queue->desc.index;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceCreate(ze_command_queue_handle_t handle, const ze_fence_desc_t *desc,
			  ze_fence_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(queue, queue, handle);
	struct sim_fence *fence = SIM_NEW(fence, queue->object.context.object);

	fence->queue = sim_ref_to(queue);
	fence->armed = desc->flags & ZE_FENCE_FLAG_SIGNALED;
	*created = (ze_fence_handle_t)fence;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeFenceDestroy(ze_fence_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(fence, fence, handle);
	sim_object_destroy(&fence->object);
	return ZE_RESULT_SUCCESS;
}

/* As on the real driver, a fence that no execution will signal is not waited for. */
static ze_result_t wait_for_fence(ze_fence_handle_t handle, uint64_t timeout)
{
	SIM_GET(fence, fence, handle);
	struct sim_queue *queue = sim_ref_get(fence->queue);

	if (!queue)
		return sim_misuse("the queue of fence %p was destroyed", (void *)fence);
	return fence->armed ? sim_engine_wait_for_queue(queue, fence->sequence, timeout)
			    : ZE_RESULT_NOT_READY;
}

ze_result_t zeFenceHostSynchronize(ze_fence_handle_t fence, uint64_t timeout)
{
	SIM_ENTER();
	return wait_for_fence(fence, timeout);
}

ze_result_t zeFenceQueryStatus(ze_fence_handle_t fence)
{
	SIM_ENTER();
	return wait_for_fence(fence, 0);
}

ze_result_t zeFenceReset(ze_fence_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(fence, fence, handle);
	fence->armed = false;
	return ZE_RESULT_SUCCESS;
}
