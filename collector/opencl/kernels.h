/* The program's kernels, as a launch needs to know them. */
#pragma once

#include "collector/opencl/devices.h"

/* Fills in all but the grid. The block is 0 unless the kernel requires one. Returns whether the kernel is
 * left out by XPUTRACE_KERNELS. */
bool xt_cl_kernel_describe(cl_kernel handle, const struct xt_cl_device *device, struct xt_launch *launch);

/* An argument in local memory is being sized. */
void xt_cl_kernel_resize(cl_kernel handle);

/* The handle is that of a new kernel. */
void xt_cl_kernel_forget(cl_kernel handle);
