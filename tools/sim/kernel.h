/* Modules and kernels. No kernel is executed: a launch only takes time and moves the metric counters. */
#pragma once

#include "command.h"
#include "spirv.h"

struct sim_module {
	struct sim_object object;
	uint32_t *words;
	size_t size;
	struct sim_entry_point *entries;
	uint32_t entry_count;
};

struct sim_kernel {
	struct sim_object object;
	struct sim_entry_point entry; /* with its own copy of the name */
	uint32_t code;
	const struct sim_load *load;
	ze_group_size_t group_size;
	uint32_t local_bytes[64]; /* by argument */
	ze_kernel_indirect_access_flags_t indirect_access;
};

/* What identifies a kernel in the truth log. */
uint32_t sim_kernel_code(const char *name);

/* Puts the kernel as it stands into a launch on this list, leaving the group counts alone. */
ze_result_t sim_kernel_describe(ze_kernel_handle_t handle, const struct sim_object *list,
				struct sim_launch *launch);

/* Sets the group size and every argument. A local argument's value is its size. */
ze_result_t sim_kernel_set_all(ze_kernel_handle_t handle, ze_group_size_t size, void *const *arguments);

ze_result_t sim_kernel_check_group_size(ze_group_size_t size);
