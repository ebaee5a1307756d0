/* Intel's GPUs as OpenCL shows them, under the indices that they have in Level Zero. */
#pragma once

#include "collector/core/device.h"
#include "collector/core/libraries.h"
#include "common/opencl_api.h"

struct xt_cl_device {
	struct xt_device base;
	cl_device_id handle;
	unsigned number;    /* counts the devices in use */
	bool lacks_metrics; /* which the settings ask for with each kernel */
	atomic_bool is_sampled;

	/* Either may be NULL. */
	__typeof__(clGetMemAllocInfoINTEL) *describe_memory;
	__typeof__(clGetKernelSuggestedLocalWorkSizeKHR) *suggest_block;

	_Alignas(64) struct xt_cl_releases *queues_with_spent; /* the harvester's own */
};

static inline bool xt_cl_succeeded(cl_int result)
{
	return result == CL_SUCCESS;
}

/* Is true if `query`, one of OpenCL's clGet...Info, fills `value`. The arguments in between end with the name
 * of the property. */
#define XT_CL_ASK(query, value, ...)                                                                         \
	xt_cl_succeeded(XT_REAL(query)(__VA_ARGS__, sizeof(value), &(value), NULL))

/* Sets the device up at its first use. NULL if its work is not to be timed. */
struct xt_cl_device *xt_cl_device_get(cl_device_id handle, const struct xt_device_ops *ops);

/* Each device in use has a number below this. */
unsigned xt_cl_device_count(void);
