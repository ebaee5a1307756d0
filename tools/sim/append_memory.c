/* Appends that copy, fill or advise on memory. */
#include <string.h>

#include "intel.h"
#include "list.h"

static ze_result_t append_copy(ze_command_list_handle_t handle, struct sim_copy copy, struct sim_sync sync)
{
	SIM_GET(list, list, handle);
	if (!copy.to || !copy.from)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	return sim_list_append(list, &(struct sim_command){.action = SIM_COPY, .copy = copy}, sync);
}

static struct sim_copy linear(void *to, const void *from, size_t size)
{
	return (struct sim_copy){.to = to, .from = from, .width = size, .height = 1, .depth = 1};
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
					  size_t size, ze_event_handle_t signal, uint32_t wait_count,
					  ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_copy(list, linear(to, from, size), SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t list, void *to,
							const void *from, size_t size, const void *chain,
							ze_event_handle_t signal, uint32_t wait_count,
							ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_copy(list, linear(to, from, size), SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zexCommandListAppendMemoryCopyWithParameters(ze_command_list_handle_t list, void *to,
							 const void *from, size_t size, const void *chain,
							 uint32_t wait_count, ze_event_handle_t *waits,
							 ze_event_handle_t signal)
{
	SIM_ENTER();
	return append_copy(list, linear(to, from, size), SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendMemoryCopyFromContext(ze_command_list_handle_t list, void *to,
						     ze_context_handle_t source, const void *from,
						     size_t size, ze_event_handle_t signal,
						     uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	SIM_GET(context, context, source);
	return append_copy(list, linear(to, from, size), SIM_SYNC(signal, wait_count, waits));
}

static size_t offset_of(const ze_copy_region_t *region, size_t pitch, size_t slice_pitch)
{
	return region->originX + region->originY * pitch + region->originZ * slice_pitch;
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t list, void *to,
						const ze_copy_region_t *to_region, uint32_t to_pitch,
						uint32_t to_slice_pitch, const void *from,
						const ze_copy_region_t *from_region, uint32_t from_pitch,
						uint32_t from_slice_pitch, ze_event_handle_t signal,
						uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	struct sim_copy copy = {
		.to = (char *)to + offset_of(to_region, to_pitch, to_slice_pitch),
		.from = (const char *)from + offset_of(from_region, from_pitch, from_slice_pitch),
		.width = from_region->width,
		.height = from_region->height,
		.depth = from_region->depth ? from_region->depth : 1,
		.to_pitch = to_pitch,
		.to_slice_pitch = to_slice_pitch,
		.from_pitch = from_pitch,
		.from_slice_pitch = from_slice_pitch,
	};

	return append_copy(list, copy, SIM_SYNC(signal, wait_count, waits));
}

static ze_result_t append_fill(ze_command_list_handle_t handle, void *to, const void *pattern,
			       size_t pattern_size, size_t size, struct sim_sync sync)
{
	SIM_GET(list, list, handle);
	struct sim_command command = {.action = SIM_FILL,
				      .fill = {.to = to, .size = size, .pattern_size = pattern_size}};

	if (!to || !pattern)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	if (pattern_size == 0 || pattern_size > SIM_MAX_PATTERN_SIZE)
		return ZE_RESULT_ERROR_INVALID_SIZE;
	memcpy(command.fill.pattern, pattern, pattern_size);
	return sim_list_append(list, &command, sync);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void *to, const void *pattern,
					  size_t pattern_size, size_t size, ze_event_handle_t signal,
					  uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_fill(list, to, pattern, pattern_size, size, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t list, void *to,
							const void *pattern, size_t pattern_size, size_t size,
							const void *chain, ze_event_handle_t signal,
							uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_fill(list, to, pattern, pattern_size, size, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zexCommandListAppendMemoryFillWithParameters(ze_command_list_handle_t list, void *to,
							 const void *pattern, size_t pattern_size,
							 size_t size, const void *chain,
							 ze_event_handle_t signal, uint32_t wait_count,
							 ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_fill(list, to, pattern, pattern_size, size, SIM_SYNC(signal, wait_count, waits));
}

/* Memory never migrates, so these two hints have no effect. */
ze_result_t zeCommandListAppendMemoryPrefetch(ze_command_list_handle_t handle, const void *address,
					      size_t size)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemAdvise(ze_command_list_handle_t list_handle,
					 ze_device_handle_t device_handle, const void *address, size_t size,
					 ze_memory_advice_t advice)
{
	SIM_ENTER();
	SIM_GET(list, list, list_handle);
	SIM_GET(device, device, device_handle);
	return ZE_RESULT_SUCCESS;
}
