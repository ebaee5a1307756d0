/* Which calls have a hook, and the hooks for all but the commands. */
#include "interpose/opencl/hooks.h"

#include "collector/core/harvest.h"
#include "collector/core/session.h"
#include "collector/opencl/events.h"
#include "collector/opencl/kernels.h"
#include "collector/opencl/queues.h"
#include "interpose/opencl/sampling.h"

uintptr_t xt_opencl_answer_missing(enum xt_function_id function)
{
	if (!xt_functions[function].returns_result)
		return 0;
	return (uintptr_t)(function == XT_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR
							   : CL_INVALID_OPERATION);
}

static uintptr_t after_queue(struct xt_call *call, cl_command_queue handle)
{
	const struct xt_cl_queue *queue = xt_cl_queue_find(handle);

	if (queue && queue->stream) {
		xt_session_on_driver_init(XT_API_OPENCL);
		xt_cl_sample(call, (uintptr_t)handle, (struct xt_cl_device *)queue->stream->device);
	}
	return (uintptr_t)handle;
}

static uintptr_t create_queue(struct xt_call *call)
{
	XT_ARGS(clCreateCommandQueue);

	return after_queue(call, xt_cl_queue_create(call, args->context, args->device, &args->properties));
}

static uintptr_t create_queue_with_list(struct xt_call *call)
{
	XT_ARGS(clCreateCommandQueueWithProperties);

	return after_queue(
		call, xt_cl_queue_create_with_list(call, args->context, args->device, &args->properties));
}

static atomic_bool has_context_destructor;

static uintptr_t add_context_destructor(struct xt_call *call)
{
	has_context_destructor = true;
	return xt_call_forward(call);
}

/* Our events keep their context alive. If they go first, its destructor runs where it would untraced. */
static void release_our_events(void)
{
	if (has_context_destructor && !xt_harvest_is_parked())
		xt_harvest_catch_up();
}

static uintptr_t release_context(struct xt_call *call)
{
	release_our_events();
	return xt_call_forward(call);
}

/* The driver waits for the queue's work. */
static uintptr_t release_queue(struct xt_call *call)
{
	XT_ARGS(clReleaseCommandQueue);
	struct xt_cl_queue *queue = xt_cl_queue_find(args->command_queue);

	if (!queue)
		return release_context(call);
	xt_cl_queue_releasing(call, queue);
	release_our_events();
	xt_turns_begin_call(&queue->releases.turns);

	uintptr_t result = xt_call_forward(call);

	xt_turns_end_call(&queue->releases.turns);
	return result;
}

static uintptr_t describe_queue(struct xt_call *call)
{
	return (uintptr_t)xt_cl_queue_describe(call);
}

static uintptr_t create_kernel(struct xt_call *call)
{
	uintptr_t kernel = xt_call_forward(call);

	xt_cl_kernel_forget((cl_kernel)kernel);
	return kernel;
}

static uintptr_t create_kernels(struct xt_call *call)
{
	XT_ARGS(clCreateKernelsInProgram);
	cl_uint *given = args->num_kernels_ret, own = 0, *count = given ?: &own;

	args->num_kernels_ret = count;

	cl_int result = (cl_int)xt_call_forward(call);

	args->num_kernels_ret = given;
	for (cl_uint i = 0; !result && args->kernels && i < *count; i++)
		xt_cl_kernel_forget(args->kernels[i]);
	return (uintptr_t)result;
}

static uintptr_t size_local_argument(struct xt_call *call)
{
	XT_ARGS(clSetKernelArg);

	xt_cl_kernel_resize(args->kernel);
	return xt_call_forward(call);
}

static uintptr_t retain_event(struct xt_call *call)
{
	XT_ARGS(clRetainEvent);

	xt_cl_event_retained(args->event);
	return xt_call_forward(call);
}

static uintptr_t release_event(struct xt_call *call)
{
	XT_ARGS(clReleaseEvent);

	xt_cl_event_releasing(args->event);
	return xt_call_forward(call);
}

static uintptr_t describe_event(struct xt_call *call)
{
	XT_ARGS(clGetEventInfo);
	cl_int result = (cl_int)xt_call_forward(call);

	if (result || !args->param_value)
		return (uintptr_t)result;
	if (args->param_name == CL_EVENT_REFERENCE_COUNT)
		xt_cl_event_correct_count(args->event, args->param_value);
	if (args->param_name != CL_EVENT_COMMAND_EXECUTION_STATUS)
		return CL_SUCCESS;
	call->is_in_vain = *(cl_int *)args->param_value > CL_COMPLETE;
	return call->is_in_vain ? CL_SUCCESS : xt_call_after_wait(CL_SUCCESS);
}

static struct xt_cl_queue *queue_of(cl_event event)
{
	cl_command_queue handle;

	return XT_CL_ASK(clGetEventInfo, handle, event, CL_EVENT_COMMAND_QUEUE) ? xt_cl_queue_find(handle)
										: NULL;
}

static uintptr_t read_event_times(struct xt_call *call)
{
	XT_ARGS(clGetEventProfilingInfo);
	const struct xt_cl_queue *queue = queue_of(args->event);

	if (queue && queue->hides_profiling)
		return (uintptr_t)CL_PROFILING_INFO_NOT_AVAILABLE;
	return (uintptr_t)xt_cl_event_read_times(call, args->event);
}

static uintptr_t add_callback(struct xt_call *call)
{
	XT_ARGS(clSetEventCallback);

	return (uintptr_t)xt_cl_event_add_callback(call, args->event);
}

static uintptr_t wait_for_events(struct xt_call *call)
{
	XT_ARGS(clWaitForEvents);
	struct xt_cl_queue *queue = args->num_events && args->event_list ? queue_of(*args->event_list) : NULL;

	if (queue)
		xt_cl_release_next(&queue->releases);
	return xt_call_forward_wait(call);
}

static uintptr_t finish(struct xt_call *call)
{
	XT_ARGS(clFinish);
	struct xt_cl_queue *queue = xt_cl_queue_find(args->command_queue);

	if (!queue)
		return xt_call_forward_wait(call);
	xt_turns_begin_call(&queue->releases.turns);

	uintptr_t result = xt_call_forward_wait(call);

	xt_cl_release_next(&queue->releases);
	xt_turns_end_call(&queue->releases.turns);
	return result;
}

xt_hook_fn *const xt_cl_hooks[XT_FUNCTION_COUNT] = {
	[XT_clGetExtensionFunctionAddress] = xt_cl_hook_get_extension,
	[XT_clGetExtensionFunctionAddressForPlatform] = xt_cl_hook_get_platform_extension,
	[XT_clFinish] = finish,
	[XT_clWaitForEvents] = wait_for_events,

	[XT_clSetContextDestructorCallback] = add_context_destructor,
	[XT_clReleaseContext] = release_context,

	[XT_clCreateCommandQueue] = create_queue,
	[XT_clCreateCommandQueueWithProperties] = create_queue_with_list,
	[XT_clCreateCommandQueueWithPropertiesKHR] = create_queue_with_list,
	[XT_clReleaseCommandQueue] = release_queue,
	[XT_clGetCommandQueueInfo] = describe_queue,

	[XT_clCreateKernel] = create_kernel,
	[XT_clCloneKernel] = create_kernel,
	[XT_clCreateKernelsInProgram] = create_kernels,
	[XT_clSetKernelArg] = size_local_argument,

	[XT_clRetainEvent] = retain_event,
	[XT_clReleaseEvent] = release_event,
	[XT_clGetEventInfo] = describe_event,
	[XT_clGetEventProfilingInfo] = read_event_times,
	[XT_clSetEventCallback] = add_callback,

	[XT_clEnqueueNDRangeKernel] = xt_cl_hook_launch,
	[XT_clEnqueueTask] = xt_cl_hook_task,
	[XT_clEnqueueReadBuffer] = xt_cl_hook_read,
	[XT_clEnqueueReadBufferRect] = xt_cl_hook_read_rect,
	[XT_clEnqueueWriteBuffer] = xt_cl_hook_write,
	[XT_clEnqueueWriteBufferRect] = xt_cl_hook_write_rect,
	[XT_clEnqueueCopyBuffer] = xt_cl_hook_copy,
	[XT_clEnqueueCopyBufferRect] = xt_cl_hook_copy_rect,
	[XT_clEnqueueMemcpyINTEL] = xt_cl_hook_copy_memory,
	[XT_clEnqueueSVMMemcpy] = xt_cl_hook_copy_memory,
	[XT_clEnqueueReadImage] = xt_cl_hook_read_image,
	[XT_clEnqueueWriteImage] = xt_cl_hook_write_image,
	[XT_clEnqueueCopyImage] = xt_cl_hook_copy_image,
	[XT_clEnqueueCopyImageToBuffer] = xt_cl_hook_image_to_buffer,
	[XT_clEnqueueCopyBufferToImage] = xt_cl_hook_buffer_to_image,
	[XT_clEnqueueFillBuffer] = xt_cl_hook_fill,
	[XT_clEnqueueMemFillINTEL] = xt_cl_hook_fill_memory,
	[XT_clEnqueueSVMMemFill] = xt_cl_hook_fill_memory,
	[XT_clEnqueueMemsetINTEL] = xt_cl_hook_set_memory,
	[XT_clEnqueueFillImage] = xt_cl_hook_fill_image,
	[XT_clEnqueueMapBuffer] = xt_cl_hook_map,
	[XT_clEnqueueMapImage] = xt_cl_hook_map,
	[XT_clEnqueueSVMMap] = xt_cl_hook_map,
	[XT_clEnqueueUnmapMemObject] = xt_cl_hook_unmap,
	[XT_clEnqueueSVMUnmap] = xt_cl_hook_unmap,
};
