#include "collector/opencl/queues.h"

#include "collector/core/harvest.h"
#include "collector/opencl/events.h"
#include "common/message.h"
#include "common/opencl_args.h"
#include "common/process_state.h"
#include "common/text.h"

static struct xt_handle_map queues XT_PROCESS_STATE;

/* NULL if the queue's work is not to be timed. */
static struct xt_cl_device *timed_device(cl_device_id handle, cl_command_queue_properties flags)
{
	struct xt_cl_device *device =
		flags & CL_QUEUE_ON_DEVICE ? NULL : xt_cl_device_get(handle, &xt_cl_device_ops);

	return device && xt_harvest_start() ? device : NULL;
}

static bool uses_copy_engine(cl_command_queue handle, const struct xt_cl_device *device)
{
	cl_queue_family_properties_intel families[16] = {0};
	cl_uint family;

	return XT_CL_ASK(clGetCommandQueueInfo, family, handle, CL_QUEUE_FAMILY_INTEL) &&
	       XT_CL_ASK(clGetDeviceInfo, families, device->handle,
			 CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL) &&
	       family < XT_COUNT(families) &&
	       families[family].capabilities != CL_QUEUE_DEFAULT_CAPABILITIES_INTEL &&
	       !(families[family].capabilities & CL_QUEUE_CAPABILITY_KERNEL_INTEL);
}

static cl_command_queue add(cl_command_queue handle, cl_context context, struct xt_cl_device *device,
			    cl_command_queue_properties flags, const cl_queue_properties *list, size_t count)
{
	struct xt_cl_queue *queue = handle && device ? xt_handle_map_claim(&queues, sizeof *queue) : NULL;

	if (!queue) {
		if (handle)
			xt_handle_map_remove(&queues, handle);
		return handle;
	}
	queue->stream = xt_stream_create(
		&device->base, &queue->releases,
		XT_STREAM_IMMEDIATE |
			(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? 0 : XT_STREAM_IN_ORDER) |
			(uses_copy_engine(handle, device) ? XT_STREAM_COPY_ENGINE : 0));
	queue->context = context;
	queue->hides_profiling = !(flags & CL_QUEUE_PROFILING_ENABLE);
	queue->has_list = list;
	queue->property_count = count;
	for (size_t i = 0; i < count; i++)
		queue->properties[i] = list[i];
	xt_handle_map_publish(&queues, queue, handle);
	return handle;
}

cl_command_queue xt_cl_queue_create(struct xt_call *call, cl_context context, cl_device_id device_handle,
				    cl_command_queue_properties *flags)
{
	cl_command_queue_properties given = *flags;
	struct xt_cl_device *device = timed_device(device_handle, given);

	*flags |= device ? CL_QUEUE_PROFILING_ENABLE : 0;

	cl_command_queue handle = (cl_command_queue)xt_call_forward(call);

	*flags = given;
	return add(handle, context, device, given, NULL, 0);
}

cl_command_queue xt_cl_queue_create_with_list(struct xt_call *call, cl_context context,
					      cl_device_id device_handle, const cl_queue_properties **list)
{
	const cl_queue_properties *given = *list;
	cl_queue_properties extended[XT_CL_MOST_PROPERTIES + 2] = {0};
	size_t count = 0, flags_at = 0;

	for (; given && given[count] && count + 2 < XT_CL_MOST_PROPERTIES; count += 2) {
		extended[count] = given[count];
		extended[count + 1] = given[count + 1];
		if (given[count] == CL_QUEUE_PROPERTIES && !flags_at)
			flags_at = count + 1;
	}
	if (!flags_at) {
		extended[count] = CL_QUEUE_PROPERTIES;
		flags_at = count + 1;
	}

	cl_command_queue_properties flags = extended[flags_at];
	struct xt_cl_device *device = timed_device(device_handle, flags);

	if (device && given && given[count]) {
		xt_warn("an OpenCL queue has more than %d properties, so its work is not timed",
			XT_CL_MOST_PROPERTIES / 2);
		device = NULL;
	}
	extended[flags_at] |= CL_QUEUE_PROFILING_ENABLE;
	*list = device ? extended : given;

	cl_command_queue handle = (cl_command_queue)xt_call_forward(call);

	*list = given;
	return add(handle, context, device, flags, given ?: extended, given ? count + 1 : 0);
}

static cl_int give_list(const struct xt_cl_queue *queue, const struct xt_clGetCommandQueueInfo_args *args)
{
	size_t size = queue->property_count * sizeof *queue->properties;

	if (args->param_value && args->param_value_size < size)
		return CL_INVALID_VALUE;
	if (args->param_value)
		memcpy(args->param_value, queue->properties, size);
	if (args->param_value_size_ret)
		*args->param_value_size_ret = size;
	return CL_SUCCESS;
}

/* For a queue that was made with flags, newer drivers make up a list of one pair. */
cl_int xt_cl_queue_describe(struct xt_call *call)
{
	const struct xt_clGetCommandQueueInfo_args *args = call->args;
	const struct xt_cl_queue *queue = xt_cl_queue_find(args->command_queue);
	bool asks_list = args->param_name == CL_QUEUE_PROPERTIES_ARRAY;
	cl_queue_properties *values = args->param_value;

	if (queue && queue->has_list && asks_list)
		return give_list(queue, args);

	cl_int result = (cl_int)xt_call_forward(call);

	if (result || !queue || !queue->hides_profiling || !values)
		return result;
	if (args->param_name == CL_QUEUE_PROPERTIES)
		values[0] &= ~(cl_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	if (asks_list && args->param_value_size >= 2 * sizeof *values && values[0] == CL_QUEUE_PROPERTIES)
		values[1] &= ~(cl_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	return CL_SUCCESS;
}

void xt_cl_queue_releasing(struct xt_call *call, struct xt_cl_queue *queue)
{
	cl_command_queue handle = (cl_command_queue)queue->handle.key;
	cl_uint references;

	if (!XT_CL_ASK(clGetCommandQueueInfo, references, handle, CL_QUEUE_REFERENCE_COUNT) || references > 1)
		return;
	xt_harvest_end_stream(queue->stream, call->thread->commands);
	queue->stream = NULL;
}

struct xt_cl_queue *xt_cl_queue_find(cl_command_queue handle)
{
	return xt_handle_map_find(&queues, handle);
}
