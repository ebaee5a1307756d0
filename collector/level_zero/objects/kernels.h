/* The program's kernels, as a launch needs to know them. */
#pragma once

#include "common/level_zero.h"
#include "common/settings.h"
#include "writer/record.h"

void xt_kernel_add(ze_kernel_handle_t handle, ze_module_handle_t module, const char *name);

void xt_kernel_remove(ze_kernel_handle_t handle);

void xt_kernel_set_group_size(ze_kernel_handle_t handle, ze_group_size_t size);

/* An argument in local memory has been sized, which changes the kernel's resources. */
void xt_kernel_refresh(ze_kernel_handle_t handle);

struct xt_kernel_traits {
	bool prints;      /* it calls printf */
	bool is_left_out; /* by XPUTRACE_KERNELS */
};

/* Fills in all but the grid, as the kernel is set up now. */
struct xt_kernel_traits xt_kernel_describe(ze_kernel_handle_t handle, struct xt_launch *launch);

/* Accepts NULL, for a grid that the device supplies. */
static inline void xt_launch_set_grid(struct xt_launch *launch, const ze_group_count_t *grid)
{
	if (grid)
		memcpy(launch->grid, grid, sizeof launch->grid);
}

static inline void xt_launch_set_block(struct xt_launch *launch, ze_group_size_t size)
{
	launch->block[0] = (uint16_t)size.groupSizeX;
	launch->block[1] = (uint16_t)size.groupSizeY;
	launch->block[2] = (uint16_t)size.groupSizeZ;
}
