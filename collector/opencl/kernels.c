#include "collector/opencl/kernels.h"

#include <stdlib.h>

#include "collector/core/intern.h"
#include "collector/core/settings.h"
#include "common/handle_map.h"
#include "common/process_state.h"

#ifndef CL_KERNEL_SPILL_MEM_SIZE_INTEL
#define CL_KERNEL_SPILL_MEM_SIZE_INTEL 0x4109
#endif

struct kernel_on_device {
	struct xt_handle handle;
	struct xt_launch launch;
	bool is_left_out;
	_Atomic uint32_t slm_bytes; /* with the arguments as they are now, or UNKNOWN_SIZE */
};

#define UNKNOWN_SIZE UINT32_MAX

static struct xt_handle_map kernels XT_PROCESS_STATE;

/* No address has any of the upper 8 bits. */
static const void *key_of(cl_kernel handle, unsigned device_number)
{
	return (const void *)((uintptr_t)handle | (uintptr_t)device_number << 56);
}

static uint32_t resource(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name)
{
	cl_ulong value;

	return XT_CL_ASK(clGetKernelWorkGroupInfo, value, handle, device, name) ? (uint32_t)value : 0;
}

static bool read_kernel(cl_kernel handle, cl_device_id device, struct xt_launch *launch, bool *is_left_out)
{
	size_t size, block[3] = {0};
	char *name = XT_REAL(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size)
			     ? NULL
			     : calloc(size + 1, 1);

	if (!name)
		return false;
	XT_REAL(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	XT_CL_ASK(clGetKernelWorkGroupInfo, block, handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
	*launch = (struct xt_launch){.name = xt_name_intern(name),
				     .block = {(uint16_t)block[0], (uint16_t)block[1], (uint16_t)block[2]},
				     .slm_bytes = resource(handle, device, CL_KERNEL_LOCAL_MEM_SIZE),
				     .private_bytes = resource(handle, device, CL_KERNEL_PRIVATE_MEM_SIZE),
				     .spill_bytes = resource(handle, device, CL_KERNEL_SPILL_MEM_SIZE_INTEL)};
	*is_left_out = !xt_kernel_name_passes(&xt_settings.kernels, name);
	free(name);

	size_t simd = 0;

	XT_CL_ASK(clGetKernelSubGroupInfo, simd, handle, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
		  sizeof(size_t), &(size_t){1});
	launch->simd = (uint16_t)simd;
	return true;
}

bool xt_cl_kernel_describe(cl_kernel handle, const struct xt_cl_device *device, struct xt_launch *launch)
{
	const void *key = key_of(handle, device->number);
	struct kernel_on_device *kernel = xt_handle_map_find(&kernels, key);
	bool is_left_out = false;

	if (kernel) {
		if (kernel->slm_bytes == UNKNOWN_SIZE)
			kernel->slm_bytes = resource(handle, device->handle, CL_KERNEL_LOCAL_MEM_SIZE);
		*launch = kernel->launch;
		launch->slm_bytes = kernel->slm_bytes;
		return kernel->is_left_out;
	}
	*launch = (struct xt_launch){0};
	if (!read_kernel(handle, device->handle, launch, &is_left_out))
		return false;

	/* Threads may launch one kernel at once, and a record must not be replaced under its reader. */
	static pthread_mutex_t lock XT_PROCESS_STATE;

	pthread_mutex_lock(&lock);
	if (!xt_handle_map_find(&kernels, key) && (kernel = xt_handle_map_claim(&kernels, sizeof *kernel))) {
		kernel->launch = *launch;
		kernel->is_left_out = is_left_out;
		kernel->slm_bytes = launch->slm_bytes;
		xt_handle_map_publish(&kernels, kernel, key);
	}
	pthread_mutex_unlock(&lock);
	return is_left_out;
}

void xt_cl_kernel_resize(cl_kernel handle)
{
	for (unsigned number = 0; number < xt_cl_device_count(); number++) {
		struct kernel_on_device *kernel = xt_handle_map_find(&kernels, key_of(handle, number));

		if (kernel)
			kernel->slm_bytes = UNKNOWN_SIZE;
	}
}

void xt_cl_kernel_forget(cl_kernel handle)
{
	for (unsigned number = 0; handle && number < xt_cl_device_count(); number++)
		xt_handle_map_remove(&kernels, key_of(handle, number));
}
