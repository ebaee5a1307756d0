#include "kernel.h"

#include <stdlib.h>
#include <string.h>

#include "intel.h"
#include "metric.h"

#define DEFAULT_SIMD 32
#define REGISTERS 128
#define PRIVATE_BYTES_PER_ARGUMENT 16
#define LARGEST_SUGGESTED_GROUP 256
#define MOST_COOPERATIVE_GROUPS 4096

/* FNV-1a, so that a kernel has the same code in every module and process. */
uint32_t sim_kernel_code(const char *name)
{
	uint32_t hash = 2166136261;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619;
	return hash;
}

static uint32_t simd_of(const struct sim_kernel *kernel)
{
	return kernel->entry.required_simd ?: DEFAULT_SIMD;
}

static bool is_local(const struct sim_kernel *kernel, uint32_t argument)
{
	return argument < SIM_COUNT(kernel->local_bytes) && kernel->entry.local_arguments >> argument & 1;
}

ze_result_t zeKernelCreate(ze_module_handle_t handle, const ze_kernel_desc_t *desc,
			   ze_kernel_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(module, module, handle);
	for (uint32_t i = 0; i < module->entry_count; i++) {
		const struct sim_entry_point *entry = &module->entries[i];

		if (strcmp(entry->name, desc->pKernelName) != 0)
			continue;
		struct sim_kernel *kernel = SIM_NEW(kernel, module->object.context.object);

		kernel->entry = *entry;
		kernel->entry.name = sim_duplicate(entry->name, strlen(entry->name) + 1);
		kernel->code = sim_kernel_code(entry->name);
		kernel->load = sim_load_of(entry->name);
		kernel->group_size = entry->required_size.groupSizeX
					     ? entry->required_size
					     : (ze_group_size_t){simd_of(kernel), 1, 1};
		*created = (ze_kernel_handle_t)kernel;
		return ZE_RESULT_SUCCESS;
	}
	return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	free((char *)kernel->entry.name);
	sim_object_destroy(&kernel->object);
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_kernel_describe(ze_kernel_handle_t handle, const struct sim_object *list,
				struct sim_launch *launch)
{
	SIM_GET(kernel, kernel, handle);
	SIM_TRY(sim_check_same_context(&kernel->object, list, "kernel"));
	launch->code = kernel->code;
	launch->load = kernel->load;
	launch->simd = simd_of(kernel);
	launch->prints = kernel->entry.prints;
	launch->argument_count = kernel->entry.argument_count;
	launch->group_size = kernel->group_size;
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_kernel_check_group_size(ze_group_size_t size)
{
	unsigned __int128 items = (unsigned __int128)size.groupSizeX * size.groupSizeY * size.groupSizeZ;

	if (items == 0)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	return items <= SIM_MAX_GROUP_SIZE ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
}

static ze_result_t set_group_size(struct sim_kernel *kernel, ze_group_size_t size)
{
	const ze_group_size_t *required = &kernel->entry.required_size;

	SIM_TRY(sim_kernel_check_group_size(size));
	if (required->groupSizeX && memcmp(required, &size, sizeof(size)) != 0)
		return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
	kernel->group_size = size;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	return set_group_size(kernel, (ze_group_size_t){x, y, z});
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t handle, uint32_t index, size_t size,
				     const void *value)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	if (index >= kernel->entry.argument_count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (is_local(kernel, index))
		kernel->local_bytes[index] = (uint32_t)size;
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_kernel_set_all(ze_kernel_handle_t handle, ze_group_size_t size, void *const *arguments)
{
	SIM_GET(kernel, kernel, handle);
	if (kernel->entry.argument_count && !arguments)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	for (uint32_t i = 0; i < kernel->entry.argument_count; i++) {
		if (is_local(kernel, i))
			kernel->local_bytes[i] = (uint32_t) * (const size_t *)arguments[i];
	}
	return set_group_size(kernel, size);
}

/* The largest divisor of `items` that fits in *room, which it then takes its share of. */
static uint32_t take_divisor(uint32_t items, uint32_t *room)
{
	uint32_t divisor = *room;

	while (items % divisor)
		divisor--;
	*room /= divisor;
	return divisor;
}

ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t handle, uint32_t items_x, uint32_t items_y,
				     uint32_t items_z, uint32_t *x, uint32_t *y, uint32_t *z)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	uint32_t room = LARGEST_SUGGESTED_GROUP;

	*x = take_divisor(items_x, &room);
	*y = take_divisor(items_y, &room);
	*z = take_divisor(items_z, &room);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t handle, uint32_t *count)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	*count = MOST_COOPERATIVE_GROUPS;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	kernel->indirect_access |= flags;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetIndirectAccess(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t *flags)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	*flags = kernel->indirect_access;
	return ZE_RESULT_SUCCESS;
}

/* The offset matters only to a kernel that computes. */
ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	const struct sim_entry_point *entry = &kernel->entry;
	struct sim_register_file_size *register_file =
		sim_chain_find(properties->pNext, SIM_STYPE_KERNEL_REGISTER_FILE_SIZE);

	*properties = (ze_kernel_properties_t){
		.stype = properties->stype,
		.pNext = properties->pNext,
		.numKernelArgs = entry->argument_count,
		.requiredGroupSizeX = entry->required_size.groupSizeX,
		.requiredGroupSizeY = entry->required_size.groupSizeY,
		.requiredGroupSizeZ = entry->required_size.groupSizeZ,
		.requiredSubgroupSize = entry->required_simd,
		.maxSubgroupSize = simd_of(kernel),
		.maxNumSubgroups = SIM_MAX_GROUP_SIZE / simd_of(kernel),
		.privateMemSize = PRIVATE_BYTES_PER_ARGUMENT * entry->argument_count,
	};
	for (size_t i = 0; i < SIM_COUNT(kernel->local_bytes); i++)
		properties->localMemSize += kernel->local_bytes[i];
	if (register_file)
		register_file->registers = REGISTERS;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelGetName(ze_kernel_handle_t handle, size_t *size, char *name)
{
	SIM_ENTER();
	SIM_GET(kernel, kernel, handle);
	return sim_give_bytes(size, name, kernel->entry.name, strlen(kernel->entry.name) + 1);
}
