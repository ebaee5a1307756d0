#include "collector/level_zero/objects/kernels.h"

#include "collector/core/intern.h"
#include "collector/core/settings.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/objects/modules.h"
#include "common/handle_map.h"
#include "common/process_state.h"
#include "writer/region.h"

struct kernel {
	struct xt_handle handle;
	struct xt_launch launch;
	struct xt_kernel_traits traits;
};

static struct xt_handle_map kernels XT_PROCESS_STATE;

/* An extension of Intel's driver to a kernel's properties. */
enum { REGISTER_FILE_STYPE = 0x00030012 };

struct register_file {
	uint32_t stype;
	const void *pNext;
	uint32_t size;
};

static ze_kernel_properties_t read_resources(ze_kernel_handle_t handle, struct xt_launch *launch,
					     void *extension)
{
	ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
					     .pNext = extension};

	if (!XT_TRY(zeKernelGetProperties, handle, &properties))
		properties = (ze_kernel_properties_t){0};
	launch->simd = (uint16_t)properties.maxSubgroupSize;
	launch->slm_bytes = properties.localMemSize;
	launch->private_bytes = properties.privateMemSize;
	launch->spill_bytes = properties.spillMemSize;
	return properties;
}

void xt_kernel_add(ze_kernel_handle_t handle, ze_module_handle_t module, const char *name)
{
	struct kernel *kernel = xt_handle_map_claim(&kernels, sizeof *kernel);

	if (!kernel)
		return;
	kernel->launch = (struct xt_launch){
		.name = xt_name_intern(name), .block = {1, 1, 1}, .compiled = xt_module_compiled(module)};
	kernel->traits = (struct xt_kernel_traits){xt_module_kernel_prints(module, name),
						   !xt_kernel_name_passes(&xt_settings.kernels, name)};

	struct register_file registers = {.stype = REGISTER_FILE_STYPE};
	ze_kernel_properties_t properties = read_resources(handle, &kernel->launch, &registers);

	kernel->launch.register_eights = registers.size / 8;
	if (properties.requiredGroupSizeX)
		xt_launch_set_block(&kernel->launch, (ze_group_size_t){properties.requiredGroupSizeX,
								       properties.requiredGroupSizeY,
								       properties.requiredGroupSizeZ});
	xt_handle_map_publish(&kernels, kernel, handle);
}

void xt_kernel_remove(ze_kernel_handle_t handle)
{
	xt_handle_map_remove(&kernels, handle);
}

void xt_kernel_set_group_size(ze_kernel_handle_t handle, ze_group_size_t size)
{
	struct kernel *kernel = xt_handle_map_find(&kernels, handle);

	if (kernel)
		xt_launch_set_block(&kernel->launch, size);
}

void xt_kernel_refresh(ze_kernel_handle_t handle)
{
	struct kernel *kernel = xt_handle_map_find(&kernels, handle);

	if (kernel)
		read_resources(handle, &kernel->launch, NULL);
}

struct xt_kernel_traits xt_kernel_describe(ze_kernel_handle_t handle, struct xt_launch *launch)
{
	const struct kernel *kernel = xt_handle_map_find(&kernels, handle);

	*launch = kernel ? kernel->launch : (struct xt_launch){0};
	return kernel ? kernel->traits : (struct xt_kernel_traits){0};
}
