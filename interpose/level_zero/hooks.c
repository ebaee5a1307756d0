/* Which calls have a hook, and the hooks for all but the appends. */
#include "interpose/level_zero/hooks.h"

#include "collector/core/session.h"
#include "collector/level_zero/event_calls.h"
#include "collector/level_zero/list_calls.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/objects/kernels.h"
#include "collector/level_zero/objects/modules.h"
#include "collector/level_zero/replay/graphs.h"
#include "collector/level_zero/replay/mutable.h"
#include "collector/level_zero/replay_calls.h"
#include "collector/level_zero/timing/stand_ins.h"

/* Tells the collector once the call has succeeded. */
#define AFTER(hook, function, statement)                                                                     \
	static ze_result_t hook(struct xt_call *call)                                                        \
	{                                                                                                    \
		XT_ARGS(function);                                                                           \
		ze_result_t result = xt_call_forward(call);                                                  \
		if (result == ZE_RESULT_SUCCESS)                                                             \
			(statement);                                                                         \
		return result;                                                                               \
	}

/* Tells it first: what is destroyed may give its handle to another thread's new object at once. */
#define BEFORE(hook, function, statement)                                                                    \
	static ze_result_t hook(struct xt_call *call)                                                        \
	{                                                                                                    \
		XT_ARGS(function);                                                                           \
		(statement);                                                                                 \
		return xt_call_forward(call);                                                                \
	}

/* Leaves it to the collector to make the call. */
#define AROUND(hook, function, expression)                                                                   \
	static ze_result_t hook(struct xt_call *call)                                                        \
	{                                                                                                    \
		XT_ARGS(function);                                                                           \
		return (expression);                                                                         \
	}

uintptr_t xt_level_zero_answer_missing(enum xt_function_id function)
{
	if (!xt_functions[function].returns_result)
		return 0;
	return xt_loader_symbol("zeInit") ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
					  : ZE_RESULT_ERROR_UNINITIALIZED;
}

static void add_kernel(ze_kernel_handle_t kernel, ze_module_handle_t module, const char *name)
{
	xt_kernel_add(kernel, module, name);
	xt_metrics_add_kernel(kernel, module, name);
}

static ze_result_t initialise(struct xt_call *call)
{
	ze_result_t result = xt_metrics_initialise_driver(call);

	if (result == ZE_RESULT_SUCCESS) {
		xt_session_on_driver_init(XT_API_LEVEL_ZERO);
		xt_ze_devices_on_init(call->function == XT_zeInitDrivers);
	}
	return result;
}

static ze_result_t wait(struct xt_call *call)
{
	return xt_call_forward_wait(call);
}

static ze_result_t wait_on(struct xt_call *call, ze_event_handle_t *event, uint64_t *timeout)
{
	return xt_call_after_wait(xt_event_wait(call, event, timeout));
}

static void set_mutable_kernels(const struct xt_zeCommandListUpdateMutableCommandKernelsExp_args *args)
{
	for (uint32_t i = 0; i < args->numKernels; i++)
		xt_mutable_set_kernel(args->hCommandList, args->pCommandId[i], args->phKernels[i]);
}

/* clang-format off */
BEFORE(destroy_context, zeContextDestroy, xt_context_close(args->hContext))

AFTER(create_kernel, zeKernelCreate,
	XT_SET_UP_SAMPLING(call, add_kernel(*args->phKernel, args->hModule, args->desc->pKernelName)))
AFTER(set_group_size, zeKernelSetGroupSize,
	xt_kernel_set_group_size(args->hKernel, (ze_group_size_t){args->groupSizeX, args->groupSizeY, args->groupSizeZ}))
AFTER(set_kernel_argument, zeKernelSetArgumentValue, xt_kernel_refresh(args->hKernel))
BEFORE(destroy_kernel, zeKernelDestroy, xt_kernel_remove(args->hKernel))
AFTER(create_module, zeModuleCreate, XT_SET_UP_SAMPLING(call,
	(xt_module_add(*args->phModule, args->desc->format), xt_metrics_add_module(*args->phModule, args->hDevice))))
BEFORE(destroy_module, zeModuleDestroy, (xt_metrics_remove_module(args->hModule), xt_module_remove(args->hModule)))

AFTER(create_pool, zeEventPoolCreate, xt_event_pool_add(*args->phEventPool, args->desc))
AFTER(open_pool, zeEventPoolOpenIpcHandle, xt_event_pool_add(*args->phEventPool, NULL))
AROUND(destroy_pool, zeEventPoolDestroy, xt_event_pool_destroy(call, args->hEventPool))
AFTER(create_event, zeEventCreate, xt_event_add(*args->phEvent, args->hEventPool))
AFTER(create_counter, zeEventCounterBasedCreate, xt_event_add_counter(*args->phEvent, args->desc->flags))
AFTER(create_first_counter, zexCounterBasedEventCreate,
	xt_event_add_counter(*args->phEvent, ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE))
AROUND(destroy_event, zeEventDestroy, xt_event_destroy(call, args->hEvent))
AROUND(wait_for_event, zeEventHostSynchronize, wait_on(call, &args->hEvent, &args->timeout))
AROUND(query_event, zeEventQueryStatus, wait_on(call, &args->hEvent, NULL))
AROUND(query_timestamps, zeEventQueryKernelTimestamp, xt_event_query_timestamps(call, &args->hEvent))
BEFORE(expose_event, zexEventGetDeviceAddress, xt_stand_ins_end(args->hEvent))
AROUND(signal_event, zeEventHostSignal, xt_event_host_signal(call, args->hEvent))
AROUND(reset_event, zeEventHostReset, xt_event_host_reset(call, args->hEvent))

AFTER(create_queue, zeCommandQueueCreate,
	xt_queue_add(*args->phCommandQueue, args->hContext, args->hDevice, args->desc))
BEFORE(destroy_queue, zeCommandQueueDestroy, xt_queue_remove(call, args->hCommandQueue))
AROUND(execute, zeCommandQueueExecuteCommandLists,
	xt_replay_on_queue(call, args->hCommandQueue, &args->numCommandLists, &args->phCommandLists))
AFTER(create_list, zeCommandListCreate,
	xt_list_add_regular(*args->phCommandList, args->hContext, args->hDevice, args->desc))
AFTER(create_immediate_list, zeCommandListCreateImmediate,
	xt_list_add_immediate(*args->phCommandList, args->hContext, args->hDevice, args->altdesc))
BEFORE(close_list, zeCommandListClose, xt_list_close(args->hCommandList))
AROUND(reset_list, zeCommandListReset, xt_list_reset(call, args->hCommandList))
AROUND(destroy_list, zeCommandListDestroy, xt_list_destroy(call, args->hCommandList))
AROUND(append_lists, zeCommandListImmediateAppendCommandListsExp,
	xt_replay_on_list(call, &args->numCommandLists, &args->phCommandLists))

AFTER(next_id, zeCommandListGetNextCommandIdExp,
	xt_mutable_on_next_id(args->hCommandList, args->desc, *args->pCommandId))
AFTER(next_id_with_kernels, zeCommandListGetNextCommandIdWithKernelsExp,
	xt_mutable_on_next_id(args->hCommandList, args->desc, *args->pCommandId))
AFTER(update_commands, zeCommandListUpdateMutableCommandsExp,
	xt_mutable_update(args->hCommandList, args->desc))
AFTER(update_kernels, zeCommandListUpdateMutableCommandKernelsExp, set_mutable_kernels(args))
AFTER(update_signal, zeCommandListUpdateMutableCommandSignalEventExp,
	xt_mutable_set_signal(args->hCommandList, args->commandId, args->hSignalEvent))
AFTER(update_waits, zeCommandListUpdateMutableCommandWaitEventsExp,
	xt_mutable_set_waits(args->hCommandList, args->commandId, args->numWaitEvents, args->phWaitEvents))

AFTER(begin_capture_exp, zeCommandListBeginGraphCaptureExp,
	xt_graph_capture_begin(args->hCommandList, NULL, XT_zeCommandListIsGraphCaptureEnabledExp))
AFTER(begin_capture_into_exp, zeCommandListBeginCaptureIntoGraphExp,
	xt_graph_capture_begin(args->hCommandList, args->hGraph, XT_zeCommandListIsGraphCaptureEnabledExp))
AROUND(end_capture_exp, zeCommandListEndGraphCaptureExp,
	xt_graph_capture_end(call, args->hCommandList, args->phGraph))
AROUND(instantiate_exp, zeCommandListInstantiateGraphExp,
	xt_graph_instantiate(call, args->hGraph, args->phExecutableGraph))
AFTER(begin_capture_ext, zeCommandListBeginGraphCaptureExt,
	xt_graph_capture_begin(args->hCommandList, NULL, XT_zeCommandListIsGraphCaptureEnabledExt))
AFTER(begin_capture_into_ext, zeCommandListBeginCaptureIntoGraphExt,
	xt_graph_capture_begin(args->hCommandList, args->hGraph, XT_zeCommandListIsGraphCaptureEnabledExt))
AROUND(end_capture_ext, zeCommandListEndGraphCaptureExt,
	xt_graph_capture_end(call, args->hCommandList, args->phGraph))
AROUND(instantiate_ext, zeGraphInstantiateExt, xt_graph_instantiate(call, args->hGraph, args->phExecutableGraph))
AROUND(append_graph, zeCommandListAppendGraphExt, xt_replay_graph(call, args->hGraph))
AROUND(destroy_graph, zeGraphDestroyExt, xt_graph_destroy(call, args->hGraph))
AROUND(destroy_executable, zeExecutableGraphDestroyExt, xt_graph_destroy(call, args->hGraph))

xt_ze_hook_fn *const xt_ze_hooks[XT_FUNCTION_COUNT] = {
	[XT_zeInit] = initialise,
	[XT_zeInitDrivers] = initialise,
	[XT_zeCommandListHostSynchronize] = wait,
	[XT_zeCommandQueueSynchronize] = wait,
	[XT_zeDeviceSynchronize] = wait,
	[XT_zeFenceHostSynchronize] = wait,
	[XT_zeFenceQueryStatus] = wait,

	[XT_zeDriverGetExtensionFunctionAddress] = xt_hook_get_extension,
	[XT_zeContextDestroy] = destroy_context,

	[XT_zeKernelCreate] = create_kernel,
	[XT_zeKernelSetGroupSize] = set_group_size,
	[XT_zeKernelSetArgumentValue] = set_kernel_argument,
	[XT_zeKernelDestroy] = destroy_kernel,
	[XT_zeModuleCreate] = create_module,
	[XT_zeModuleDestroy] = destroy_module,

	[XT_zeMemAllocDevice] = xt_hook_allocate_device,
	[XT_zeMemAllocShared] = xt_hook_allocate_shared,
	[XT_zePhysicalMemCreate] = xt_hook_create_physical,
	[XT_zeMemFree] = xt_hook_free,
	[XT_zePhysicalMemDestroy] = xt_hook_free,
	[XT_zeMemFreeExt] = xt_hook_free_with_policy,
	[XT_zetContextActivateMetricGroups] = xt_hook_use_counters,
	[XT_zetMetricQueryPoolCreate] = xt_hook_use_counters,
	[XT_zetMetricStreamerOpen] = xt_hook_use_counters,
	[XT_zetMetricTracerCreateExp] = xt_hook_use_counters,
	[XT_zetDeviceDisableMetricsExp] = xt_hook_disable_counters,

	[XT_zeEventPoolCreate] = create_pool,
	[XT_zeEventPoolOpenIpcHandle] = open_pool,
	[XT_zeEventPoolDestroy] = destroy_pool,
	[XT_zeEventPoolCloseIpcHandle] = destroy_pool,
	[XT_zeEventCreate] = create_event,
	[XT_zeEventCounterBasedCreate] = create_counter,
	[XT_zexCounterBasedEventCreate2] = create_counter,
	[XT_zexCounterBasedEventCreate] = create_first_counter,
	[XT_zeEventDestroy] = destroy_event,
	[XT_zeEventCounterBasedCloseIpcHandle] = destroy_event,
	[XT_zexCounterBasedEventCloseIpcHandle] = destroy_event,
	[XT_zeEventHostSynchronize] = wait_for_event,
	[XT_zeEventQueryStatus] = query_event,
	[XT_zeEventQueryKernelTimestamp] = query_timestamps,
	[XT_zeEventQueryTimestampsExp] = query_timestamps,
	[XT_zeEventQueryKernelTimestampsExt] = query_timestamps,
	[XT_zexEventGetDeviceAddress] = expose_event,
	[XT_zeEventHostSignal] = signal_event,
	[XT_zeEventHostReset] = reset_event,

	[XT_zeCommandQueueCreate] = create_queue,
	[XT_zeCommandQueueDestroy] = destroy_queue,
	[XT_zeCommandQueueExecuteCommandLists] = execute,
	[XT_zeCommandListCreate] = create_list,
	[XT_zeCommandListCreateImmediate] = create_immediate_list,
	[XT_zeCommandListClose] = close_list,
	[XT_zeCommandListReset] = reset_list,
	[XT_zeCommandListDestroy] = destroy_list,
	[XT_zeCommandListImmediateAppendCommandListsExp] = append_lists,
	[XT_zeCommandListImmediateAppendCommandListsWithParameters] = append_lists,

	[XT_zeCommandListGetNextCommandIdExp] = next_id,
	[XT_zeCommandListGetNextCommandIdWithKernelsExp] = next_id_with_kernels,
	[XT_zeCommandListUpdateMutableCommandsExp] = update_commands,
	[XT_zeCommandListUpdateMutableCommandKernelsExp] = update_kernels,
	[XT_zeCommandListUpdateMutableCommandSignalEventExp] = update_signal,
	[XT_zeCommandListUpdateMutableCommandWaitEventsExp] = update_waits,

	[XT_zeCommandListBeginGraphCaptureExp] = begin_capture_exp,
	[XT_zeCommandListBeginCaptureIntoGraphExp] = begin_capture_into_exp,
	[XT_zeCommandListEndGraphCaptureExp] = end_capture_exp,
	[XT_zeCommandListInstantiateGraphExp] = instantiate_exp,
	[XT_zeCommandListBeginGraphCaptureExt] = begin_capture_ext,
	[XT_zeCommandListBeginCaptureIntoGraphExt] = begin_capture_into_ext,
	[XT_zeCommandListEndGraphCaptureExt] = end_capture_ext,
	[XT_zeGraphInstantiateExt] = instantiate_ext,
	[XT_zeCommandListAppendGraphExt] = append_graph,
	[XT_zeCommandListAppendGraphExp] = append_graph,
	[XT_zeGraphDestroyExt] = destroy_graph,
	[XT_zeGraphDestroyExp] = destroy_graph,
	[XT_zeExecutableGraphDestroyExt] = destroy_executable,
	[XT_zeExecutableGraphDestroyExp] = destroy_executable,

	[XT_zeCommandListAppendLaunchKernel] = xt_hook_launch,
	[XT_zeCommandListAppendLaunchKernelWithParameters] = xt_hook_launch,
	[XT_zeCommandListAppendLaunchCooperativeKernel] = xt_hook_launch,
	[XT_zeCommandListAppendLaunchKernelWithArguments] = xt_hook_launch_with_arguments,
	[XT_zeCommandListAppendLaunchKernelIndirect] = xt_hook_launch_indirect,
	[XT_zeCommandListAppendLaunchMultipleKernelsIndirect] = xt_hook_launch_several,
	[XT_zeCommandListAppendMemoryCopy] = xt_hook_copy,
	[XT_zeCommandListAppendMemoryCopyWithParameters] = xt_hook_copy,
	[XT_zexCommandListAppendMemoryCopyWithParameters] = xt_hook_copy,
	[XT_zeCommandListAppendMemoryCopyRegion] = xt_hook_copy_region,
	[XT_zeCommandListAppendMemoryCopyFromContext] = xt_hook_copy_from_context,
	[XT_zeCommandListAppendImageCopy] = xt_hook_image_copy,
	[XT_zeCommandListAppendImageCopyRegion] = xt_hook_image_copy,
	[XT_zeCommandListAppendImageCopyToMemory] = xt_hook_image_to_memory,
	[XT_zeCommandListAppendImageCopyToMemoryExt] = xt_hook_image_to_memory,
	[XT_zeCommandListAppendImageCopyFromMemory] = xt_hook_image_from_memory,
	[XT_zeCommandListAppendImageCopyFromMemoryExt] = xt_hook_image_from_memory,
	[XT_zeCommandListAppendMemoryFill] = xt_hook_fill,
	[XT_zeCommandListAppendMemoryFillWithParameters] = xt_hook_fill,
	[XT_zexCommandListAppendMemoryFillWithParameters] = xt_hook_fill,
	[XT_zeCommandListAppendBarrier] = xt_hook_barrier,
	[XT_zeCommandListAppendMemoryRangesBarrier] = xt_hook_barrier,
	[XT_zeCommandListAppendSignalEvent] = xt_hook_append_signal,
	[XT_zeCommandListAppendEventReset] = xt_hook_append_reset,
	[XT_zeCommandListAppendWaitOnEvents] = xt_hook_append_wait,
	[XT_zeCommandListAppendQueryKernelTimestamps] = xt_hook_append_timestamp_query,
};
/* clang-format on */
