#include "collector/opencl/enqueue.h"

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/core/submission.h"
#include "collector/core/submitters.h"
#include "collector/opencl/events.h"
#include "collector/opencl/kernels.h"
#include "common/grow.h"
#include "writer/metric_record.h"

static void *argument(const struct xt_call *call, size_t offset)
{
	return (char *)call->args + offset;
}

static const struct xt_cl_device *device_of(const struct xt_cl_queue *queue)
{
	return (const struct xt_cl_device *)queue->stream->device;
}

struct xt_cl_queue *xt_cl_queue_of(const struct xt_call *call)
{
	struct xt_cl_queue *queue = xt_cl_queue_find(*(cl_command_queue *)call->args);

	return queue && queue->stream ? queue : NULL;
}

/* Shared virtual memory has no type, but it has a base. */
enum xt_memory_kind xt_cl_memory_kind(const struct xt_cl_queue *queue, const void *address)
{
	__typeof__(clGetMemAllocInfoINTEL) *describe = device_of(queue)->describe_memory;
	cl_unified_shared_memory_type_intel type = 0;
	void *base = NULL;

	if (!describe ||
	    describe(queue->context, address, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, NULL) || !base)
		return XT_MEMORY_PAGEABLE;
	describe(queue->context, address, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL);
	return type == CL_MEM_TYPE_HOST_INTEL     ? XT_MEMORY_PINNED
	       : type == CL_MEM_TYPE_DEVICE_INTEL ? XT_MEMORY_DEVICE
						  : XT_MEMORY_SHARED;
}

static struct xt_waits *waits_of(const struct xt_call *call)
{
	const struct xt_function *function = &xt_functions[call->function];
	const cl_event *events = *(const cl_event **)argument(call, function->waits_offset);
	size_t count = *(cl_uint *)argument(call, function->wait_count_offset);
	struct xt_waits *waits = &call->thread->waits;

	count = count < XT_MAX_WAITS ? count : XT_MAX_WAITS;
	waits->count = count && XT_GROW(waits->items, waits->capacity, count) ? count : 0;
	for (size_t i = 0; i < waits->count; i++)
		waits->items[i] = xt_cl_wait_for(events[i]);
	return waits;
}

static uintptr_t enqueue(struct xt_call *call, struct xt_stream *stream, struct xt_work *work, bool is_hidden)
{
	cl_event **signal = argument(call, xt_functions[call->function].signal_offset), *given = *signal,
		 own = NULL;

	xt_cl_release_some(call, stream->owner);
	/* The work may get into the query of a kernel that Level Zero runs. */
	if (xt_stream_may_be_counted(stream))
		xt_submitters_enter(&call->submission, stream, false, false);
	*signal = given ?: &own;

	uintptr_t result = xt_call_forward(call);
	cl_event event = xt_call_succeeded(call->function, result) ? **signal : NULL;

	*signal = given;
	work->appended = call->start;
	/* A map that has nothing to copy ends, for the driver, when it is first asked about. */
	if (event && work->kind == XT_WORK_COPY && work->transfer.mapping != XT_NO_MAPPING)
		xt_cl_event_poll(event);

	struct xt_command *command =
		event ? xt_submission_add(call, stream, work, waits_of(call), is_hidden) : NULL;

	if (command) {
		command->holds_up_stream = stream->flags & XT_STREAM_IN_ORDER;
		xt_cl_event_attach((struct xt_cl_command *)command, event, given);
		return result;
	}
	if (event && !given)
		XT_REAL(clReleaseEvent)(event);
	if (call->submission.entered)
		xt_submitters_leave(&call->submission, stream);
	return result;
}

uintptr_t xt_cl_enqueue(struct xt_call *call, struct xt_cl_queue *queue, struct xt_work *work)
{
	bool is_needed = xt_harvest_begin_transfer(work);
	uintptr_t result = call->mode & XT_MODE_PAUSED ? xt_call_forward(call)
						       : enqueue(call, queue->stream, work, false);

	if (work->kind == XT_WORK_COPY &&
	    (work->transfer.to == XT_MEMORY_PAGEABLE || work->transfer.to == XT_MEMORY_PINNED))
		xt_cl_release_next(&queue->releases); /* most reads and maps block */
	xt_harvest_end_transfer(is_needed);
	call->may_have_waited = true;
	return result;
}

static void set_shape(struct xt_launch *launch, const struct xt_cl_queue *queue, cl_kernel kernel,
		      const struct xt_cl_shape *shape)
{
	size_t block[3] = {launch->block[0], launch->block[1], launch->block[2]};
	const struct xt_cl_device *device = device_of(queue);

	if (!shape->global || !shape->dimensions || shape->dimensions > 3)
		return;
	if (!shape->local && !block[0] &&
	    (!device->suggest_block ||
	     device->suggest_block((cl_command_queue)queue->handle.key, kernel, shape->dimensions,
				   shape->offset, shape->global, block)))
		return;
	for (cl_uint axis = 0; axis < 3; axis++) {
		size_t size = axis >= shape->dimensions ? 1 : (shape->local ? shape->local : block)[axis];

		launch->block[axis] = (uint16_t)size;
		launch->grid[axis] = axis >= shape->dimensions ? 1
				     : size ? (uint32_t)((shape->global[axis] + size - 1) / size)
					    : 0;
	}
}

static bool is_empty(const struct xt_cl_shape *shape)
{
	for (cl_uint axis = 0; shape->global && axis < shape->dimensions && axis < 3; axis++)
		if (!shape->global[axis])
			return true;
	return !shape->global;
}

uintptr_t xt_cl_launch(struct xt_call *call, const struct xt_cl_queue *queue, cl_kernel kernel,
		       const struct xt_cl_shape *shape)
{
	if (call->mode & XT_MODE_PAUSED)
		return xt_call_forward(call);

	struct xt_work work = {.kind = XT_WORK_KERNEL};
	bool is_left_out = xt_cl_kernel_describe(kernel, device_of(queue), &work.launch);

	if (is_empty(shape) || (is_left_out && !xt_stream_may_be_counted(queue->stream)))
		return xt_call_forward(call);
	if (device_of(queue)->lacks_metrics)
		work.metric_outcome = XT_GAP_UNAVAILABLE;
	set_shape(&work.launch, queue, kernel, shape);
	return enqueue(call, queue->stream, &work, is_left_out);
}
