/* The hooks that metrics need: the program's own use of the counters, and its allocations. */
#include "collector/level_zero/metrics/memory.h"
#include "collector/level_zero/metrics/metrics.h"
#include "interpose/level_zero/hooks.h"

/* These calls all start with a context and a device. */
ze_result_t xt_hook_use_counters(struct xt_call *call)
{
	XT_ARGS(zetContextActivateMetricGroups);

	xt_metrics_hand_over(args->hDevice, call->function == XT_zetMetricStreamerOpen);
	return xt_call_forward(call);
}

ze_result_t xt_hook_disable_counters(struct xt_call *call)
{
	XT_ARGS(zetDeviceDisableMetricsExp);

	xt_metrics_hand_over(args->hDevice, false);
	return xt_call_forward(call);
}

ze_result_t xt_hook_allocate_device(struct xt_call *call)
{
	XT_ARGS(zeMemAllocDevice);
	ze_result_t result = xt_call_forward(call);

	if (result == ZE_RESULT_SUCCESS)
		xt_memory_add(call, args->hDevice, XT_ALLOCATED_DEVICE, *args->pptr, args->size);
	return result;
}

ze_result_t xt_hook_allocate_shared(struct xt_call *call)
{
	XT_ARGS(zeMemAllocShared);
	ze_result_t result = xt_call_forward(call);

	if (result == ZE_RESULT_SUCCESS)
		xt_memory_add(call, args->hDevice, XT_ALLOCATED_SHARED, *args->pptr, args->size);
	return result;
}

ze_result_t xt_hook_create_physical(struct xt_call *call)
{
	XT_ARGS(zePhysicalMemCreate);
	ze_result_t result = xt_call_forward(call);

	if (result == ZE_RESULT_SUCCESS && !(args->desc->flags & ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST))
		xt_memory_add(call, args->hDevice, XT_ALLOCATED_DEVICE, *args->phPhysicalMemory,
			      args->desc->size);
	return result;
}

/* Also for zePhysicalMemDestroy, whose handle is in the same place. */
ze_result_t xt_hook_free(struct xt_call *call)
{
	XT_ARGS(zeMemFree);

	return xt_memory_free(call, args->ptr);
}

ze_result_t xt_hook_free_with_policy(struct xt_call *call)
{
	XT_ARGS(zeMemFreeExt);

	return xt_memory_free(call, args->ptr);
}
