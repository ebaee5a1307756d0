/* The Level Zero calls that the workloads share. */
#pragma once

#include "tests/benchmarks/cost.h"
#include "tests/scenarios/programs/app.h"

static inline ze_command_list_handle_t open_list(const struct gpu *on)
{
	ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
					.flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
					.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
	ze_command_list_handle_t list;

	ZE(zeCommandListCreateImmediate(on->context, on->device, &desc, &list));
	return list;
}

static inline ze_event_handle_t *create_events_with(long how_many, ze_event_pool_flags_t flags,
						    ze_event_scope_flags_t signal)
{
	ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
				     ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags, (uint32_t)how_many};
	ze_event_handle_t *events = calloc((size_t)how_many, sizeof(ze_event_handle_t));
	ze_event_pool_handle_t pool;

	ZE(zeEventPoolCreate(gpu.context, &desc, 0, NULL, &pool));
	for (long i = 0; i < how_many; i++)
		ZE(zeEventCreate(pool,
				 &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .index = (uint32_t)i,
						    .signal = signal},
				 &events[i]));
	return events;
}

static inline void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, ze_event_handle_t signal,
			  long wait_count, ze_event_handle_t *waits)
{
	ZE(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, signal,
					   (uint32_t)wait_count, waits));
}

static inline void synchronize(ze_command_list_handle_t list)
{
	static __typeof__(zeCommandListHostSynchronize) *_Atomic wait;

	if (!wait)
		wait = NEWER(zeCommandListHostSynchronize);
	ZE(wait(list, FOREVER));
}

static inline void synchronize_now_and_then(ze_command_list_handle_t list, long index)
{
	if (index % SYNC_PERIOD == SYNC_PERIOD - 1)
		synchronize(list);
}
