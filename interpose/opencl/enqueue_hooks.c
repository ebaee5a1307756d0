/* Describes each kind of command to the collector. */
#include "collector/opencl/enqueue.h"
#include "interpose/opencl/hooks.h"

/* `expression` has `queue` and `args`, and is evaluated only for a queue whose work is timed. Any enqueue may
 * wait for the device while it holds the queue's lock, as one of a kernel with a printf does. */
#define HOOK(name, function, expression)                                                                     \
	uintptr_t xt_cl_hook_##name(struct xt_call *call)                                                    \
	{                                                                                                    \
		__attribute__((unused)) XT_ARGS(function);                                                   \
		struct xt_cl_queue *queue = xt_cl_queue_of(call);                                            \
		if (!queue)                                                                                  \
			return xt_call_forward(call);                                                        \
		xt_turns_begin_call(&queue->releases.turns);                                                 \
		uintptr_t result = (expression);                                                             \
		xt_turns_end_call(&queue->releases.turns);                                                   \
		return result;                                                                               \
	}

#define TRANSFER(work_kind, ...)                                                                             \
	xt_cl_enqueue(call, queue, &(struct xt_work){.kind = (work_kind), .transfer = {__VA_ARGS__}})
#define COPY(from, to, bytes) TRANSFER(XT_WORK_COPY, bytes, from, to, XT_NO_MAPPING)
#define FILL(to, bytes) TRANSFER(XT_WORK_FILL, bytes, XT_MEMORY_PAGEABLE, to, XT_NO_MAPPING)
#define AT(address) xt_cl_memory_kind(queue, address)
#define BUFFER XT_MEMORY_DEVICE
#define IMAGE XT_MEMORY_IMAGE

static uint64_t volume(const size_t *region)
{
	return region ? region[0] * region[1] * region[2] : 0;
}

static const size_t one = 1;

/* clang-format off */
HOOK(launch, clEnqueueNDRangeKernel, xt_cl_launch(call, queue, args->kernel,
	&(struct xt_cl_shape){args->work_dim, args->global_work_offset, args->global_work_size, args->local_work_size}))
HOOK(task, clEnqueueTask, xt_cl_launch(call, queue, args->kernel, &(struct xt_cl_shape){1, NULL, &one, &one}))

HOOK(read, clEnqueueReadBuffer, COPY(BUFFER, AT(args->ptr), args->size))
HOOK(read_rect, clEnqueueReadBufferRect, COPY(BUFFER, AT(args->ptr), volume(args->region)))
HOOK(write, clEnqueueWriteBuffer, COPY(AT(args->ptr), BUFFER, args->size))
HOOK(write_rect, clEnqueueWriteBufferRect, COPY(AT(args->ptr), BUFFER, volume(args->region)))
HOOK(copy, clEnqueueCopyBuffer, COPY(BUFFER, BUFFER, args->size))
HOOK(copy_rect, clEnqueueCopyBufferRect, COPY(BUFFER, BUFFER, volume(args->region)))
HOOK(copy_memory, clEnqueueMemcpyINTEL, COPY(AT(args->src_ptr), AT(args->dst_ptr), args->size))

HOOK(read_image, clEnqueueReadImage, COPY(IMAGE, AT(args->ptr), 0))
HOOK(write_image, clEnqueueWriteImage, COPY(AT(args->ptr), IMAGE, 0))
HOOK(copy_image, clEnqueueCopyImage, COPY(IMAGE, IMAGE, 0))
HOOK(image_to_buffer, clEnqueueCopyImageToBuffer, COPY(IMAGE, BUFFER, 0))
HOOK(buffer_to_image, clEnqueueCopyBufferToImage, COPY(BUFFER, IMAGE, 0))

HOOK(fill, clEnqueueFillBuffer, FILL(BUFFER, args->size))
HOOK(fill_memory, clEnqueueMemFillINTEL, FILL(AT(args->dst_ptr), args->size))
HOOK(set_memory, clEnqueueMemsetINTEL, FILL(AT(args->dst_ptr), args->size))
HOOK(fill_image, clEnqueueFillImage, FILL(IMAGE, 0))

/* The driver does not say how much it copies for these, if anything. */
HOOK(map, clEnqueueMapBuffer, TRANSFER(XT_WORK_COPY, 0, BUFFER, XT_MEMORY_PINNED, XT_MAP))
HOOK(unmap, clEnqueueUnmapMemObject, TRANSFER(XT_WORK_COPY, 0, XT_MEMORY_PINNED, BUFFER, XT_UNMAP))
/* clang-format on */
