/* Makes a call that puts a command into a queue, and has the command timed. */
#pragma once

#include "collector/opencl/queues.h"

struct xt_cl_shape {
	cl_uint dimensions;
	const size_t *offset, *global, *local;
};

/* The queue that the call's first argument names; NULL if its work is not timed. */
struct xt_cl_queue *xt_cl_queue_of(const struct xt_call *call);

enum xt_memory_kind xt_cl_memory_kind(const struct xt_cl_queue *queue, const void *address);

uintptr_t xt_cl_enqueue(struct xt_call *call, struct xt_cl_queue *queue, struct xt_work *work);
uintptr_t xt_cl_launch(struct xt_call *call, const struct xt_cl_queue *queue, cl_kernel kernel,
		       const struct xt_cl_shape *shape);
