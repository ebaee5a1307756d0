/* The memory that the program has allocated on each device, as counter tracks. */
#pragma once

#include "collector/core/call.h"
#include "common/level_zero.h"

enum xt_allocation_kind { XT_ALLOCATED_DEVICE, XT_ALLOCATED_SHARED, XT_ALLOCATION_KINDS };

/* `key` is the address, or the handle of physical memory. Memory of no traced device is passed over. */
void xt_memory_add(struct xt_call *call, ze_device_handle_t device, enum xt_allocation_kind kind,
		   const void *key, uint64_t bytes);

/* Makes the call that frees it. */
ze_result_t xt_memory_free(struct xt_call *call, const void *key);
