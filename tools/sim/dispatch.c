/* The tables that the loader asks for. To add a function, define it and list it here. */
#include "dispatch.h"

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>
#include <stddef.h>
#include <string.h>

#include "core.h"
#include "intel.h"

struct slot {
	const char *name;
	void *function;
	const char *table; /* the name of its type; NULL for a function that is found by name only */
	size_t offset;
	int since; /* the minor API version whose table first has the slot */
};

#define SLOT(table, prefix, name, since)                                                                     \
	{                                                                                                    \
#prefix #name, (void *)prefix##name, #table, offsetof(table##_dditable_t, pfn##name), since  \
	}
#define BY_NAME(name)                                                                                        \
	{                                                                                                    \
#name, (void *)(name), NULL, 0, 0                                                            \
	}

static const struct slot slots[] = {
	SLOT(ze_global, ze, Init, 0),
	SLOT(ze_global, ze, InitDrivers, 10),
	SLOT(ze_driver, zeDriver, Get, 0),
	SLOT(ze_driver, zeDriver, GetApiVersion, 0),
	SLOT(ze_driver, zeDriver, GetProperties, 0),
	SLOT(ze_driver, zeDriver, GetIpcProperties, 0),
	SLOT(ze_driver, zeDriver, GetExtensionProperties, 0),
	SLOT(ze_driver, zeDriver, GetExtensionFunctionAddress, 1),
	SLOT(ze_driver, zeDriver, GetDefaultContext, 14),
	SLOT(ze_device, zeDevice, Get, 0),
	SLOT(ze_device, zeDevice, GetSubDevices, 0),
	SLOT(ze_device, zeDevice, GetProperties, 0),
	SLOT(ze_device, zeDevice, GetComputeProperties, 0),
	SLOT(ze_device, zeDevice, GetModuleProperties, 0),
	SLOT(ze_device, zeDevice, GetCommandQueueGroupProperties, 0),
	SLOT(ze_device, zeDevice, GetMemoryProperties, 0),
	SLOT(ze_device, zeDevice, GetMemoryAccessProperties, 0),
	SLOT(ze_device, zeDevice, GetCacheProperties, 0),
	SLOT(ze_device, zeDevice, GetImageProperties, 0),
	SLOT(ze_device, zeDevice, CanAccessPeer, 0),
	SLOT(ze_device, zeDevice, GetStatus, 0),
	SLOT(ze_device, zeDevice, GetGlobalTimestamps, 1),
	SLOT(ze_device, zeDevice, PciGetPropertiesExt, 3),
	SLOT(ze_device, zeDevice, GetRootDevice, 7),
	SLOT(ze_context, zeContext, Create, 0),
	SLOT(ze_context, zeContext, Destroy, 0),
	SLOT(ze_context, zeContext, GetStatus, 0),
	SLOT(ze_context, zeContext, MakeMemoryResident, 0),
	SLOT(ze_context, zeContext, EvictMemory, 0),
	SLOT(ze_context, zeContext, CreateEx, 1),
	SLOT(ze_command_queue, zeCommandQueue, Create, 0),
	SLOT(ze_command_queue, zeCommandQueue, Destroy, 0),
	SLOT(ze_command_queue, zeCommandQueue, ExecuteCommandLists, 0),
	SLOT(ze_command_queue, zeCommandQueue, Synchronize, 0),
	SLOT(ze_command_queue, zeCommandQueue, GetOrdinal, 9),
	SLOT(ze_command_queue, zeCommandQueue, GetIndex, 9),
	SLOT(ze_command_list, zeCommandList, Create, 0),
	SLOT(ze_command_list, zeCommandList, CreateImmediate, 0),
	SLOT(ze_command_list, zeCommandList, Destroy, 0),
	SLOT(ze_command_list, zeCommandList, Close, 0),
	SLOT(ze_command_list, zeCommandList, Reset, 0),
	SLOT(ze_command_list, zeCommandList, AppendWriteGlobalTimestamp, 0),
	SLOT(ze_command_list, zeCommandList, AppendBarrier, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryRangesBarrier, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryCopy, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryFill, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryCopyRegion, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryCopyFromContext, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemoryPrefetch, 0),
	SLOT(ze_command_list, zeCommandList, AppendMemAdvise, 0),
	SLOT(ze_command_list, zeCommandList, AppendSignalEvent, 0),
	SLOT(ze_command_list, zeCommandList, AppendWaitOnEvents, 0),
	SLOT(ze_command_list, zeCommandList, AppendEventReset, 0),
	SLOT(ze_command_list, zeCommandList, AppendQueryKernelTimestamps, 0),
	SLOT(ze_command_list, zeCommandList, AppendLaunchKernel, 0),
	SLOT(ze_command_list, zeCommandList, AppendLaunchCooperativeKernel, 0),
	SLOT(ze_command_list, zeCommandList, AppendLaunchKernelIndirect, 0),
	SLOT(ze_command_list, zeCommandList, AppendLaunchMultipleKernelsIndirect, 0),
	SLOT(ze_command_list, zeCommandList, HostSynchronize, 6),
	SLOT(ze_command_list, zeCommandList, GetDeviceHandle, 9),
	SLOT(ze_command_list, zeCommandList, GetContextHandle, 9),
	SLOT(ze_command_list, zeCommandList, GetOrdinal, 9),
	SLOT(ze_command_list, zeCommandList, ImmediateGetIndex, 9),
	SLOT(ze_command_list, zeCommandList, IsImmediate, 9),
	SLOT(ze_command_list, zeCommandList, AppendLaunchKernelWithParameters, 14),
	SLOT(ze_command_list, zeCommandList, AppendLaunchKernelWithArguments, 14),
	SLOT(ze_command_list, zeCommandList, AppendMemoryCopyWithParameters, 16),
	SLOT(ze_command_list, zeCommandList, AppendMemoryFillWithParameters, 16),
	SLOT(ze_command_list, zeCommandList, ImmediateAppendCommandListsWithParameters, 16),
	SLOT(ze_command_list, zeCommandList, GetFlags, 17),
	SLOT(ze_command_list, zeCommandList, ImmediateGetFlags, 17),
	SLOT(ze_command_list, zeCommandList, BeginGraphCaptureExt, 17),
	SLOT(ze_command_list, zeCommandList, BeginCaptureIntoGraphExt, 17),
	SLOT(ze_command_list, zeCommandList, IsGraphCaptureEnabledExt, 17),
	SLOT(ze_command_list, zeCommandList, EndGraphCaptureExt, 17),
	SLOT(ze_command_list, zeCommandList, GetGraphExt, 17),
	SLOT(ze_command_list, zeCommandList, AppendGraphExt, 17),
	SLOT(ze_command_list_exp, zeCommandList, ImmediateAppendCommandListsExp, 9),
	SLOT(ze_command_list_exp, zeCommandList, GetNextCommandIdExp, 9),
	SLOT(ze_command_list_exp, zeCommandList, UpdateMutableCommandsExp, 9),
	SLOT(ze_command_list_exp, zeCommandList, UpdateMutableCommandSignalEventExp, 9),
	SLOT(ze_command_list_exp, zeCommandList, UpdateMutableCommandWaitEventsExp, 9),
	SLOT(ze_command_list_exp, zeCommandList, GetNextCommandIdWithKernelsExp, 10),
	SLOT(ze_command_list_exp, zeCommandList, UpdateMutableCommandKernelsExp, 10),
	SLOT(ze_command_list_exp, zeCommandList, IsMutableExp, 17),
	SLOT(ze_event, zeEvent, Create, 0),
	SLOT(ze_event, zeEvent, Destroy, 0),
	SLOT(ze_event, zeEvent, HostSignal, 0),
	SLOT(ze_event, zeEvent, HostSynchronize, 0),
	SLOT(ze_event, zeEvent, QueryStatus, 0),
	SLOT(ze_event, zeEvent, HostReset, 0),
	SLOT(ze_event, zeEvent, QueryKernelTimestamp, 0),
	SLOT(ze_event, zeEvent, GetEventPool, 9),
	SLOT(ze_event, zeEvent, GetSignalScope, 9),
	SLOT(ze_event, zeEvent, GetWaitScope, 9),
	SLOT(ze_event, zeEvent, CounterBasedCreate, 15),
	SLOT(ze_event, zeEvent, CounterBasedGetIpcHandle, 15),
	SLOT(ze_event, zeEvent, CounterBasedOpenIpcHandle, 15),
	SLOT(ze_event, zeEvent, CounterBasedCloseIpcHandle, 15),
	SLOT(ze_event, zeEvent, GetCounterBasedFlags, 17),
	SLOT(ze_event_exp, zeEvent, QueryTimestampsExp, 2),
	SLOT(ze_event_pool, zeEventPool, Create, 0),
	SLOT(ze_event_pool, zeEventPool, Destroy, 0),
	SLOT(ze_event_pool, zeEventPool, GetIpcHandle, 0),
	SLOT(ze_event_pool, zeEventPool, OpenIpcHandle, 0),
	SLOT(ze_event_pool, zeEventPool, CloseIpcHandle, 0),
	SLOT(ze_event_pool, zeEventPool, PutIpcHandle, 6),
	SLOT(ze_event_pool, zeEventPool, GetContextHandle, 9),
	SLOT(ze_event_pool, zeEventPool, GetFlags, 9),
	SLOT(ze_fence, zeFence, Create, 0),
	SLOT(ze_fence, zeFence, Destroy, 0),
	SLOT(ze_fence, zeFence, HostSynchronize, 0),
	SLOT(ze_fence, zeFence, QueryStatus, 0),
	SLOT(ze_fence, zeFence, Reset, 0),
	SLOT(ze_kernel, zeKernel, Create, 0),
	SLOT(ze_kernel, zeKernel, Destroy, 0),
	SLOT(ze_kernel, zeKernel, SetGroupSize, 0),
	SLOT(ze_kernel, zeKernel, SuggestGroupSize, 0),
	SLOT(ze_kernel, zeKernel, SuggestMaxCooperativeGroupCount, 0),
	SLOT(ze_kernel, zeKernel, SetArgumentValue, 0),
	SLOT(ze_kernel, zeKernel, SetIndirectAccess, 0),
	SLOT(ze_kernel, zeKernel, GetIndirectAccess, 0),
	SLOT(ze_kernel, zeKernel, GetProperties, 0),
	SLOT(ze_kernel, zeKernel, GetName, 0),
	SLOT(ze_kernel_exp, zeKernel, SetGlobalOffsetExp, 1),
	SLOT(ze_mem, zeMem, AllocShared, 0),
	SLOT(ze_mem, zeMem, AllocDevice, 0),
	SLOT(ze_mem, zeMem, AllocHost, 0),
	SLOT(ze_mem, zeMem, Free, 0),
	SLOT(ze_mem, zeMem, GetAllocProperties, 0),
	SLOT(ze_mem, zeMem, GetAddressRange, 0),
	SLOT(ze_mem, zeMem, FreeExt, 3),
	SLOT(ze_module, zeModule, Create, 0),
	SLOT(ze_module, zeModule, Destroy, 0),
	SLOT(ze_module, zeModule, GetNativeBinary, 0),
	SLOT(ze_module, zeModule, GetKernelNames, 0),
	SLOT(ze_module, zeModule, GetProperties, 0),
	SLOT(ze_module_build_log, zeModuleBuildLog, Destroy, 0),
	SLOT(ze_module_build_log, zeModuleBuildLog, GetString, 0),
	SLOT(ze_executable_graph, zeExecutableGraph, GetSourceGraphExt, 17),
	SLOT(ze_executable_graph, zeExecutableGraph, DestroyExt, 17),
	SLOT(ze_graph, zeGraph, CreateExt, 17),
	SLOT(ze_graph, zeGraph, InstantiateExt, 17),
	SLOT(ze_graph, zeGraph, IsEmptyExt, 17),
	SLOT(ze_graph, zeGraph, DestroyExt, 17),
	SLOT(zet_device_exp, zetDevice, EnableMetricsExp, 13),
	SLOT(zet_context, zetContext, ActivateMetricGroups, 0),
	SLOT(zet_command_list, zetCommandList, AppendMetricQueryBegin, 0),
	SLOT(zet_command_list, zetCommandList, AppendMetricQueryEnd, 0),
	SLOT(zet_command_list, zetCommandList, AppendMetricMemoryBarrier, 0),
	SLOT(zet_metric, zetMetric, Get, 0),
	SLOT(zet_metric, zetMetric, GetProperties, 0),
	SLOT(zet_metric_group, zetMetricGroup, Get, 0),
	SLOT(zet_metric_group, zetMetricGroup, GetProperties, 0),
	SLOT(zet_metric_group, zetMetricGroup, CalculateMetricValues, 0),
	SLOT(zet_metric_group_exp, zetMetricGroup, CalculateMultipleMetricValuesExp, 2),
	SLOT(zet_metric_group_exp, zetMetricGroup, GetGlobalTimestampsExp, 5),
	SLOT(zet_metric_query, zetMetricQuery, Create, 0),
	SLOT(zet_metric_query, zetMetricQuery, Destroy, 0),
	SLOT(zet_metric_query, zetMetricQuery, Reset, 0),
	SLOT(zet_metric_query, zetMetricQuery, GetData, 0),
	SLOT(zet_metric_query_pool, zetMetricQueryPool, Create, 0),
	SLOT(zet_metric_query_pool, zetMetricQueryPool, Destroy, 0),
	SLOT(zet_device_exp, zetDevice, CreateMetricGroupsFromMetricsExp, 10),
	SLOT(zet_metric_exp, zetMetric, CreateFromProgrammableExp2, 11),
	SLOT(zet_metric_exp, zetMetric, DestroyExp, 9),
	SLOT(zet_metric_group_exp, zetMetricGroup, CreateExp, 9),
	SLOT(zet_metric_group_exp, zetMetricGroup, AddMetricExp, 9),
	SLOT(zet_metric_group_exp, zetMetricGroup, RemoveMetricExp, 9),
	SLOT(zet_metric_group_exp, zetMetricGroup, CloseExp, 9),
	SLOT(zet_metric_group_exp, zetMetricGroup, DestroyExp, 9),
	SLOT(zet_metric_programmable_exp, zetMetricProgrammable, GetExp, 9),
	SLOT(zet_metric_programmable_exp, zetMetricProgrammable, GetPropertiesExp, 9),
	SLOT(zet_metric_programmable_exp, zetMetricProgrammable, GetParamInfoExp, 9),
	SLOT(zet_metric_programmable_exp, zetMetricProgrammable, GetParamValueInfoExp, 9),
	SLOT(zet_metric_streamer, zetMetricStreamer, Open, 0),
	SLOT(zet_metric_streamer, zetMetricStreamer, Close, 0),
	SLOT(zet_metric_streamer, zetMetricStreamer, ReadData, 0),
	SLOT(zes_global, zes, Init, 5),
	SLOT(zes_driver, zesDriver, Get, 5),
	SLOT(zes_device, zesDevice, Get, 5),
	SLOT(zes_device, zesDevice, PciGetProperties, 0),
	SLOT(zes_device, zesDevice, EnumPowerDomains, 0),
	SLOT(zes_device, zesDevice, EnumFrequencyDomains, 0),
	SLOT(zes_device, zesDevice, EnumTemperatureSensors, 0),
	SLOT(zes_device, zesDevice, EnumMemoryModules, 0),
	SLOT(zes_device, zesDevice, EnumEngineGroups, 0),
	SLOT(zes_power, zesPower, GetProperties, 0),
	SLOT(zes_power, zesPower, GetEnergyCounter, 0),
	SLOT(zes_frequency, zesFrequency, GetProperties, 0),
	SLOT(zes_frequency, zesFrequency, GetState, 0),
	SLOT(zes_temperature, zesTemperature, GetProperties, 0),
	SLOT(zes_temperature, zesTemperature, GetState, 0),
	SLOT(zes_memory, zesMemory, GetProperties, 0),
	SLOT(zes_memory, zesMemory, GetState, 0),
	SLOT(zes_engine, zesEngine, GetProperties, 0),
	SLOT(zes_engine, zesEngine, GetActivity, 0),
	BY_NAME(zeCommandListAppendGraphExp),
	BY_NAME(zeCommandListBeginCaptureIntoGraphExp),
	BY_NAME(zeCommandListBeginGraphCaptureExp),
	BY_NAME(zeCommandListEndGraphCaptureExp),
	BY_NAME(zeCommandListInstantiateGraphExp),
	BY_NAME(zeCommandListIsGraphCaptureEnabledExp),
	BY_NAME(zeExecutableGraphDestroyExp),
	BY_NAME(zeGraphCreateExp),
	BY_NAME(zeGraphDestroyExp),
	BY_NAME(zeGraphIsEmptyExp),
	BY_NAME(zexCommandListAppendMemoryCopyWithParameters),
	BY_NAME(zexCommandListAppendMemoryFillWithParameters),
	BY_NAME(zexCounterBasedEventCloseIpcHandle),
	BY_NAME(zexCounterBasedEventCreate),
	BY_NAME(zexCounterBasedEventCreate2),
	BY_NAME(zexCounterBasedEventGetIpcHandle),
	BY_NAME(zexCounterBasedEventOpenIpcHandle),
	BY_NAME(zexKernelGetBaseAddress),
};

void *sim_dispatch_find(const char *name)
{
	for (size_t i = 0; i < SIM_COUNT(slots); i++) {
		if (strcmp(slots[i].name, name) == 0)
			return slots[i].function;
	}
	return NULL;
}

/* An older loader's tables are shorter, so slots that are newer than its version must not be written. */
static ze_result_t fill_table(const char *name, ze_api_version_t version, void *table)
{
	if (!table)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	if (ZE_MAJOR_VERSION(version) != 1)
		return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
	for (const struct slot *slot = slots; slot < slots + SIM_COUNT(slots); slot++) {
		if (slot->table && strcmp(slot->table, name) == 0 &&
		    slot->since <= (int)ZE_MINOR_VERSION(version))
			memcpy((char *)table + slot->offset, &slot->function, sizeof(slot->function));
	}
	return ZE_RESULT_SUCCESS;
}

#define GETTER(function, name)                                                                               \
	ze_result_t function##ProcAddrTable(ze_api_version_t version, name##_dditable_t *table)              \
	{                                                                                                    \
		return fill_table(#name, version, table);                                                    \
	}

GETTER(zeGetGlobal, ze_global)
GETTER(zeGetDriver, ze_driver)
GETTER(zeGetDevice, ze_device)
GETTER(zeGetContext, ze_context)
GETTER(zeGetCommandQueue, ze_command_queue)
GETTER(zeGetCommandList, ze_command_list)
GETTER(zeGetCommandListExp, ze_command_list_exp)
GETTER(zeGetEvent, ze_event)
GETTER(zeGetEventExp, ze_event_exp)
GETTER(zeGetEventPool, ze_event_pool)
GETTER(zeGetFence, ze_fence)
GETTER(zeGetKernel, ze_kernel)
GETTER(zeGetKernelExp, ze_kernel_exp)
GETTER(zeGetMem, ze_mem)
GETTER(zeGetModule, ze_module)
GETTER(zeGetModuleBuildLog, ze_module_build_log)
GETTER(zeGetExecutableGraph, ze_executable_graph)
GETTER(zeGetGraph, ze_graph)
GETTER(zetGetDeviceExp, zet_device_exp)
GETTER(zetGetContext, zet_context)
GETTER(zetGetCommandList, zet_command_list)
GETTER(zetGetMetric, zet_metric)
GETTER(zetGetMetricGroup, zet_metric_group)
GETTER(zetGetMetricGroupExp, zet_metric_group_exp)
GETTER(zetGetMetricQuery, zet_metric_query)
GETTER(zetGetMetricQueryPool, zet_metric_query_pool)
GETTER(zetGetMetricExp, zet_metric_exp)
GETTER(zetGetMetricProgrammableExp, zet_metric_programmable_exp)
GETTER(zetGetMetricStreamer, zet_metric_streamer)
GETTER(zesGetDevice, zes_device)
GETTER(zesGetDriver, zes_driver)
GETTER(zesGetEngine, zes_engine)
GETTER(zesGetFrequency, zes_frequency)
GETTER(zesGetMemory, zes_memory)
GETTER(zesGetPower, zes_power)
GETTER(zesGetTemperature, zes_temperature)
GETTER(zesGetGlobal, zes_global)

/* These tables stay empty. Older loaders drop a driver that lacks their getters. */
GETTER(zeGetDeviceExp, ze_device_exp)
GETTER(zeGetFabricEdgeExp, ze_fabric_edge_exp)
GETTER(zeGetFabricVertexExp, ze_fabric_vertex_exp)
GETTER(zeGetImageExp, ze_image_exp)
GETTER(zeGetImage, ze_image)
GETTER(zeGetPhysicalMem, ze_physical_mem)
GETTER(zeGetSampler, ze_sampler)
GETTER(zeGetVirtualMem, ze_virtual_mem)
GETTER(zesGetDiagnostics, zes_diagnostics)
GETTER(zesGetFabricPort, zes_fabric_port)
GETTER(zesGetFan, zes_fan)
GETTER(zesGetFirmware, zes_firmware)
GETTER(zesGetLed, zes_led)
GETTER(zesGetPerformanceFactor, zes_performance_factor)
GETTER(zesGetPsu, zes_psu)
GETTER(zesGetRas, zes_ras)
GETTER(zesGetScheduler, zes_scheduler)
GETTER(zesGetStandby, zes_standby)
GETTER(zetGetDebug, zet_debug)
GETTER(zetGetDevice, zet_device)
GETTER(zetGetKernel, zet_kernel)
GETTER(zetGetModule, zet_module)
GETTER(zetGetTracerExp, zet_tracer_exp)
