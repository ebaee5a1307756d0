/* Describes each kind of append to the collector. */
#include "collector/core/harvest.h"
#include "collector/level_zero/append.h"
#include "collector/level_zero/objects/kernels.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "interpose/level_zero/hooks.h"

ze_result_t xt_hook_other_append(struct xt_call *call)
{
	xt_stand_ins_end(NULL); /* it may wait for memory, a semaphore or a function of the program's */
	return xt_hook_append_wait(call);
}

static inline void init_command(struct xt_step *step, const struct xt_call *call, enum xt_work_kind kind)
{
	xt_step_init(step, call);
	step->is_command = true;
	step->work.kind = kind;
}

static ze_result_t launch(struct xt_call *call, ze_kernel_handle_t kernel, const ze_group_count_t *grid,
			  uint32_t batch)
{
	struct xt_step step;

	init_command(&step, call, XT_WORK_KERNEL);

	struct xt_kernel_traits traits = xt_kernel_describe(kernel, &step.work.launch);

	step.prints = traits.prints;
	step.is_left_out = traits.is_left_out;
	step.work.launch.batch = batch;
	xt_launch_set_grid(&step.work.launch, grid);
	return xt_append_step(call, &step);
}

ze_result_t xt_hook_launch(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendLaunchKernel);

	return launch(call, args->hKernel, args->pLaunchFuncArgs, 0);
}

/* The driver sets the group size on the kernel, where it stays. */
ze_result_t xt_hook_launch_with_arguments(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendLaunchKernelWithArguments);

	xt_kernel_set_group_size(args->hKernel, args->groupSizes);
	return launch(call, args->hKernel, &args->groupCounts, 0);
}

ze_result_t xt_hook_launch_indirect(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendLaunchKernelIndirect);

	return launch(call, args->hKernel, NULL, 0);
}

/* They share one event, so they make one slice, which goes by the first. */
ze_result_t xt_hook_launch_several(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendLaunchMultipleKernelsIndirect);

	return launch(call, args->numKernels && args->phKernels ? args->phKernels[0] : NULL, NULL,
		      args->numKernels);
}

static ze_result_t transfer(struct xt_call *call, enum xt_work_kind kind, enum xt_memory_kind from,
			    enum xt_memory_kind to, uint64_t bytes)
{
	struct xt_step step;

	init_command(&step, call, kind);
	step.work.transfer = (struct xt_transfer){bytes, from, to, XT_NO_MAPPING};
	/* The driver may never signal the timer of an empty copy. An image's size is not known. */
	step.is_command = bytes || from == XT_MEMORY_IMAGE || to == XT_MEMORY_IMAGE;

	bool is_needed = xt_harvest_begin_transfer(&step.work);
	ze_result_t result = xt_append_step(call, &step);

	xt_harvest_end_transfer(is_needed);
	return result;
}

static enum xt_memory_kind memory(const struct xt_call *call, const void *address)
{
	return xt_memory_kind_of(call, NULL, address);
}

ze_result_t xt_hook_copy(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendMemoryCopy);

	return transfer(call, XT_WORK_COPY, memory(call, args->srcptr), memory(call, args->dstptr),
			args->size);
}

ze_result_t xt_hook_copy_region(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendMemoryCopyRegion);
	const ze_copy_region_t *region = args->srcRegion;
	uint64_t bytes =
		region ? (uint64_t)region->width * region->height * (region->depth ? region->depth : 1) : 0;

	return transfer(call, XT_WORK_COPY, memory(call, args->srcptr), memory(call, args->dstptr), bytes);
}

ze_result_t xt_hook_copy_from_context(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendMemoryCopyFromContext);

	return transfer(call, XT_WORK_COPY, xt_memory_kind_of(call, args->hContextSrc, args->srcptr),
			memory(call, args->dstptr), args->size);
}

ze_result_t xt_hook_image_copy(struct xt_call *call)
{
	return transfer(call, XT_WORK_COPY, XT_MEMORY_IMAGE, XT_MEMORY_IMAGE, 0);
}

ze_result_t xt_hook_image_to_memory(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendImageCopyToMemory);

	return transfer(call, XT_WORK_COPY, XT_MEMORY_IMAGE, memory(call, args->dstptr), 0);
}

ze_result_t xt_hook_image_from_memory(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendImageCopyFromMemory);

	return transfer(call, XT_WORK_COPY, memory(call, args->srcptr), XT_MEMORY_IMAGE, 0);
}

ze_result_t xt_hook_fill(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendMemoryFill);

	return transfer(call, XT_WORK_FILL, XT_MEMORY_PAGEABLE, memory(call, args->ptr), args->size);
}

ze_result_t xt_hook_barrier(struct xt_call *call)
{
	struct xt_step step;

	init_command(&step, call, XT_WORK_BARRIER);
	return xt_append_step(call, &step);
}

ze_result_t xt_hook_append_signal(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendSignalEvent);

	return xt_append_step(call, &(struct xt_step){.signal = args->hEvent});
}

ze_result_t xt_hook_append_reset(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendEventReset);

	return xt_append_step(call, &(struct xt_step){.signal = args->hEvent, .resets = true});
}

ze_result_t xt_hook_append_wait(struct xt_call *call)
{
	struct xt_step step;

	xt_step_init(&step, call);
	return xt_append_step(call, &step);
}

ze_result_t xt_hook_append_timestamp_query(struct xt_call *call)
{
	XT_ARGS(zeCommandListAppendQueryKernelTimestamps);

	return xt_append_timestamp_query(call, args->numEvents, &args->phEvents);
}
