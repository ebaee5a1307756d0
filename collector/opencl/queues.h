/* The program's queues. One whose work is timed has profiling turned on, which the program does not get to
 * see. */
#pragma once

#include "collector/core/call.h"
#include "collector/opencl/releases.h"
#include "common/handle_map.h"

enum { XT_CL_MOST_PROPERTIES = 31 };

struct xt_cl_queue {
	struct xt_handle handle;
	struct xt_stream *stream;       /* NULL once the program has released the queue */
	struct xt_cl_releases releases; /* is left as it is when the record is used again */
	cl_context context;
	bool hides_profiling;
	bool has_list;         /* it was made with a list of properties, or with NULL for one */
	size_t property_count; /* as the program gave them, with the closing 0 */
	cl_queue_properties properties[XT_CL_MOST_PROPERTIES];
};

/* These two make the program's call. */
cl_command_queue xt_cl_queue_create(struct xt_call *call, cl_context context, cl_device_id device,
				    cl_command_queue_properties *flags);
cl_command_queue xt_cl_queue_create_with_list(struct xt_call *call, cl_context context, cl_device_id device,
					      const cl_queue_properties **list);

/* Makes the program's clGetCommandQueueInfo. */
cl_int xt_cl_queue_describe(struct xt_call *call);

/* The program is about to give a reference up. */
void xt_cl_queue_releasing(struct xt_call *call, struct xt_cl_queue *queue);

/* NULL if its work is not timed. A record outlives its queue, whose events may still be asked for their
 * times. */
struct xt_cl_queue *xt_cl_queue_find(cl_command_queue handle);
