/* The Level Zero API, with the functions that Intel's driver hands out only through
 * zeDriverGetExtensionFunctionAddress. The generator reads this file as it reads the API's own headers. */
#pragma once

#include <level_zero/ze_api.h>
#include <level_zero/zes_api.h>
#include <level_zero/zet_api.h>

/* clang-format off */
ZE_APIEXPORT ze_result_t ZE_APICALL zexCounterBasedEventCreate(
	ze_context_handle_t hContext,
	ze_device_handle_t hDevice,
	void *deviceAddress,
	void *hostAddress,
	uint64_t completionValue,
	const ze_event_desc_t *desc,
	ze_event_handle_t *phEvent ///< [out]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCounterBasedEventCreate2(
	ze_context_handle_t hContext,
	ze_device_handle_t hDevice,
	const ze_event_counter_based_desc_t *desc,
	ze_event_handle_t *phEvent ///< [out]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCounterBasedEventGetIpcHandle(
	ze_event_handle_t hEvent,
	void *phIpc
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCounterBasedEventOpenIpcHandle(
	ze_context_handle_t hContext,
	ze_ipc_event_counter_based_handle_t hIpc,
	ze_event_handle_t *phEvent ///< [out]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCounterBasedEventCloseIpcHandle(
	ze_event_handle_t hEvent
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexEventGetDeviceAddress(
	ze_event_handle_t hEvent,
	uint64_t *completionValue, ///< [out]
	uint64_t *address ///< [out]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendMemoryCopyWithParameters(
	ze_command_list_handle_t hCommandList,
	void *dstptr,
	const void *srcptr,
	size_t size,
	const void *pNext,
	uint32_t numWaitEvents,
	ze_event_handle_t *phWaitEvents, ///< [in][range(0, numWaitEvents)]
	ze_event_handle_t hSignalEvent
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendMemoryFillWithParameters(
	ze_command_list_handle_t hCommandList,
	void *ptr,
	const void *pattern,
	size_t patternSize,
	size_t size,
	const void *pNext,
	ze_event_handle_t hSignalEvent,
	uint32_t numWaitEvents,
	ze_event_handle_t *phWaitEvents ///< [in][range(0, numWaitEvents)]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendWaitOnMemory(
	ze_command_list_handle_t hCommandList,
	void *desc,
	void *ptr,
	uint32_t data,
	ze_event_handle_t hSignalEvent
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendWaitOnMemory64(
	ze_command_list_handle_t hCommandList,
	void *desc,
	void *ptr,
	uint64_t data,
	ze_event_handle_t hSignalEvent
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendWriteToMemory(
	ze_command_list_handle_t hCommandList,
	void *desc,
	void *ptr,
	uint64_t data
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexCommandListAppendCustomOperation(
	ze_command_list_handle_t hCommandList,
	const void *pNext,
	ze_event_handle_t hSignalEvent,
	uint32_t numWaitEvents,
	ze_event_handle_t *phWaitEvents ///< [in][range(0, numWaitEvents)]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexDriverImportExternalPointer(
	ze_driver_handle_t hDriver,
	void *ptr,
	size_t size
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexDriverReleaseImportedPointer(
	ze_driver_handle_t hDriver,
	void *ptr
);
ZE_APIEXPORT ze_result_t ZE_APICALL zexKernelGetBaseAddress(
	ze_kernel_handle_t hKernel,
	uint64_t *baseAddress ///< [out]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeGraphCreateExp(
	ze_context_handle_t hContext,
	ze_graph_handle_t *phGraph, ///< [out]
	const void *pNext
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListBeginGraphCaptureExp(
	ze_command_list_handle_t hCommandList,
	const void *pNext
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListBeginCaptureIntoGraphExp(
	ze_command_list_handle_t hCommandList,
	ze_graph_handle_t hGraph,
	const void *pNext
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListEndGraphCaptureExp(
	ze_command_list_handle_t hCommandList,
	ze_graph_handle_t *phGraph, ///< [out]
	const void *pNext
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListInstantiateGraphExp(
	ze_graph_handle_t hGraph,
	ze_executable_graph_handle_t *phExecutableGraph, ///< [out]
	const void *pNext
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListAppendGraphExp(
	ze_command_list_handle_t hCommandList,
	ze_executable_graph_handle_t hGraph,
	const void *pNext,
	ze_event_handle_t hSignalEvent,
	uint32_t numWaitEvents,
	ze_event_handle_t *phWaitEvents ///< [in][range(0, numWaitEvents)]
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeCommandListIsGraphCaptureEnabledExp(
	ze_command_list_handle_t hCommandList
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeGraphIsEmptyExp(
	ze_graph_handle_t hGraph
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeGraphDestroyExp(
	ze_graph_handle_t hGraph
);
ZE_APIEXPORT ze_result_t ZE_APICALL zeExecutableGraphDestroyExp(
	ze_executable_graph_handle_t hGraph
);
/* clang-format on */
