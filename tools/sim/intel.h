/* Intel's driver extensions that the Level Zero headers lack. Programs reach them by name only.
 * Where an extension's structure has the layout of a later core one, the core type stands for it. */
#pragma once

#include <level_zero/ze_api.h>

#define SIM_GRAPH_EXP_NAME "ZE_experimental_record_replay_graph"

#define SIM_STYPE_KERNEL_REGISTER_FILE_SIZE 0x00030012
#define SIM_STYPE_EXTERNAL_SYNC_ALLOCATION 0x0003001d
#define SIM_STYPE_EXTERNAL_AGGREGATE_STORAGE 0x00030027

#define SIM_RESULT_QUERY_TRUE_EXP ((ze_result_t)0x7fff0000)
#define SIM_RESULT_QUERY_FALSE_EXP ((ze_result_t)0x7fff0001)
#define SIM_RESULT_INVALID_GRAPH_EXP ((ze_result_t)0x7fff0002)

struct sim_register_file_size {
	ze_structure_type_t stype;
	const void *pNext;
	uint32_t registers;
};

ze_result_t zexCounterBasedEventCreate(ze_context_handle_t context, ze_device_handle_t device,
				       uint64_t *device_address, uint64_t *host_address,
				       uint64_t completion_value, const ze_event_desc_t *desc,
				       ze_event_handle_t *event);
ze_result_t zexCounterBasedEventCreate2(ze_context_handle_t context, ze_device_handle_t device,
					const ze_event_counter_based_desc_t *desc, ze_event_handle_t *event);
ze_result_t zexCounterBasedEventGetIpcHandle(ze_event_handle_t event,
					     ze_ipc_event_counter_based_handle_t *ipc);
ze_result_t zexCounterBasedEventOpenIpcHandle(ze_context_handle_t context,
					      ze_ipc_event_counter_based_handle_t ipc,
					      ze_event_handle_t *event);
ze_result_t zexCounterBasedEventCloseIpcHandle(ze_event_handle_t event);

ze_result_t zexCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t list, void *to,
							 const void *from, size_t size, const void *chain,
							 uint32_t wait_count, ze_event_handle_t *waits,
							 ze_event_handle_t signal);
ze_result_t zexCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t list, void *to,
							 const void *pattern, size_t pattern_size,
							 size_t size, const void *chain,
							 ze_event_handle_t signal, uint32_t wait_count,
							 ze_event_handle_t *waits);

ze_result_t zexKernelGetBaseAddress(ze_kernel_handle_t handle, uint64_t *address);

ze_result_t zeGraphCreateExp(ze_context_handle_t context, ze_graph_handle_t *graph, void *chain);
ze_result_t zeCommandListBeginGraphCaptureExp(ze_command_list_handle_t list, void *chain);
ze_result_t zeCommandListBeginCaptureIntoGraphExp(ze_command_list_handle_t list, ze_graph_handle_t graph,
						  void *chain);
ze_result_t zeCommandListEndGraphCaptureExp(ze_command_list_handle_t list, ze_graph_handle_t *graph,
					    void *chain);
ze_result_t zeCommandListInstantiateGraphExp(ze_graph_handle_t graph,
					     ze_executable_graph_handle_t *executable, void *chain);
ze_result_t zeCommandListAppendGraphExp(ze_command_list_handle_t list, ze_executable_graph_handle_t graph,
					void *chain, ze_event_handle_t signal, uint32_t wait_count,
					ze_event_handle_t *waits);
ze_result_t zeCommandListIsGraphCaptureEnabledExp(ze_command_list_handle_t list);
ze_result_t zeGraphIsEmptyExp(ze_graph_handle_t graph);
ze_result_t zeGraphDestroyExp(ze_graph_handle_t graph);
ze_result_t zeExecutableGraphDestroyExp(ze_executable_graph_handle_t graph);
