#include "memory.h"

#include <search.h>
#include <stdlib.h>

#include "activity.h"
#include "faults.h"
#include "machine.h"

#define LEAST_ALIGNMENT 64

struct sim_allocation {
	char *base;
	size_t size;
	ze_memory_type_t type;
	struct sim_device *device;
	uint64_t id;
	unsigned holders;
};

static void *allocations; /* a tsearch tree, by address */
static uint64_t last_id;

/* Ranges that overlap compare as equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct sim_allocation *a = left, *b = right;

	if ((uintptr_t)a->base + a->size <= (uintptr_t)b->base)
		return -1;
	return (uintptr_t)b->base + b->size <= (uintptr_t)a->base;
}

static struct sim_allocation *find(const void *address)
{
	struct sim_allocation key = {.base = (char *)address, .size = 1};
	struct sim_allocation **found = tfind(&key, &allocations, compare_ranges);

	return found ? *found : NULL;
}

struct sim_allocation *sim_memory_hold(const void *address)
{
	struct sim_allocation *allocation = find(address);

	if (allocation)
		allocation->holders++;
	return allocation;
}

void sim_memory_release(struct sim_allocation *allocation)
{
	if (!allocation || --allocation->holders > 0)
		return;
	sim_fault_return_memory(allocation->size);
	sim_activity_note_memory(allocation->device, -(int64_t)allocation->size);
	free(allocation->base);
	free(allocation);
}

void sim_memory_after_fork(void)
{
	allocations = NULL;
}

static ze_result_t allocate(ze_context_handle_t handle, struct sim_allocation wanted, size_t alignment,
			    void **address)
{
	SIM_GET(context, context, handle);
	ze_result_t exhausted = wanted.type == ZE_MEMORY_TYPE_HOST ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
								   : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
	void *base;

	if (wanted.size == 0 ||
	    (wanted.device && wanted.size > wanted.device->model->memory_bytes * wanted.device->tile_count))
		return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
	if (alignment & (alignment - 1))
		return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
	if (!sim_fault_take_memory(wanted.size))
		return exhausted;
	if (posix_memalign(&base, alignment > LEAST_ALIGNMENT ? alignment : LEAST_ALIGNMENT, wanted.size) !=
	    0) {
		sim_fault_return_memory(wanted.size);
		return exhausted;
	}
	sim_activity_note_memory(wanted.device, (int64_t)wanted.size);
	wanted.base = base;
	wanted.id = ++last_id;
	wanted.holders = 1;
	struct sim_allocation *allocation = sim_duplicate(&wanted, sizeof(wanted));

	if (!tsearch(allocation, &allocations, compare_ranges)) {
		sim_memory_release(allocation);
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	}
	*address = base;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,
			   size_t alignment, void **address)
{
	SIM_ENTER();
	return allocate(context, (struct sim_allocation){.size = size, .type = ZE_MEMORY_TYPE_HOST},
			alignment, address);
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
			     size_t alignment, ze_device_handle_t handle, void **address)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	struct sim_allocation wanted = {.size = size, .type = ZE_MEMORY_TYPE_DEVICE, .device = device};

	return allocate(context, wanted, alignment, address);
}

ze_result_t zeMemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *device_desc,
			     const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
			     ze_device_handle_t handle, void **address)
{
	SIM_ENTER();
	struct sim_allocation wanted = {.size = size, .type = ZE_MEMORY_TYPE_SHARED};

	if (handle) {
		SIM_GET(device, device, handle);
		wanted.device = device;
	}
	return allocate(context, wanted, alignment, address);
}

static ze_result_t free_memory(ze_context_handle_t handle, void *address)
{
	SIM_GET(context, context, handle);
	struct sim_allocation *allocation = find(address);

	if (!allocation)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	tdelete(allocation, &allocations, compare_ranges);
	sim_memory_release(allocation);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemFree(ze_context_handle_t context, void *address)
{
	SIM_ENTER();
	return free_memory(context, address);
}

ze_result_t zeMemFreeExt(ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *address)
{
	SIM_ENTER();
	return free_memory(context, address);
}

ze_result_t zeMemGetAllocProperties(ze_context_handle_t handle, const void *address,
				    ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
	static const struct sim_allocation unknown = {.type = ZE_MEMORY_TYPE_UNKNOWN};

	SIM_ENTER();
	SIM_GET(context, context, handle);
	const struct sim_allocation *allocation = find(address) ?: &unknown;

	properties->type = allocation->type;
	properties->id = allocation->id;
	properties->pageSize = allocation->device ? 65536 : 4096;
	if (device)
		*device = (ze_device_handle_t)allocation->device;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemGetAddressRange(ze_context_handle_t handle, const void *address, void **base, size_t *size)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	const struct sim_allocation *allocation = find(address);

	if (!allocation)
		return ZE_RESULT_ERROR_ADDRESS_NOT_FOUND;
	if (base)
		*base = allocation->base;
	if (size)
		*size = allocation->size;
	return ZE_RESULT_SUCCESS;
}

/* Memory is always resident, so changing that only checks the arguments. */
static ze_result_t check_residency_change(ze_context_handle_t context_handle,
					  ze_device_handle_t device_handle, const void *address)
{
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	return find(address) ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device, void *address,
					size_t size)
{
	SIM_ENTER();
	return check_residency_change(context, device, address);
}

ze_result_t zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device, void *address,
				 size_t size)
{
	SIM_ENTER();
	return check_residency_change(context, device, address);
}
