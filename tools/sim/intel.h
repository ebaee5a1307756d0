/* The constants and structures of Intel's driver extensions, which the Level Zero headers lack.
 * Where an extension's structure has the layout of a later core one, the core type stands for it. */
#pragma once

#include "common/extensions.h"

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
