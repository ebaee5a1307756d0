/* The OpenCL headers, with every function that a program of any age may call. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_API_ENTRY __attribute__((visibility("default")))
#include <CL/cl_ext.h>

/* What a trace has as the result of a call that asked whether an event is complete, and found it not to be.
 */
enum { XT_CL_NOT_READY = 1 };

/* What an origin or a region points to. */
typedef struct {
	size_t x, y, z;
} xt_cl_triple;
