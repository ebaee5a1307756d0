/* The hooks of OpenCL. See interpose/hook.h. */
#pragma once

#include "collector/opencl/start.h"
#include "common/opencl_args.h"
#include "interpose/hook.h"

#pragma GCC visibility push(hidden)
extern xt_hook_fn *const xt_cl_hooks[XT_FUNCTION_COUNT];

/* enqueue_hooks.c */
xt_hook_fn xt_cl_hook_launch, xt_cl_hook_task, xt_cl_hook_read, xt_cl_hook_read_rect, xt_cl_hook_write,
	xt_cl_hook_write_rect, xt_cl_hook_copy, xt_cl_hook_copy_rect, xt_cl_hook_copy_memory,
	xt_cl_hook_read_image, xt_cl_hook_write_image, xt_cl_hook_copy_image, xt_cl_hook_image_to_buffer,
	xt_cl_hook_buffer_to_image, xt_cl_hook_fill, xt_cl_hook_fill_memory, xt_cl_hook_set_memory,
	xt_cl_hook_fill_image, xt_cl_hook_map, xt_cl_hook_unmap;

/* extension_hooks.c */
xt_hook_fn xt_cl_hook_get_extension, xt_cl_hook_get_platform_extension;
#pragma GCC visibility pop

/* NULL if the collector need not know of this call. Of kernel arguments, only those in local memory matter,
 * which have a size and no value. */
static inline xt_hook_fn *xt_opencl_hook_for(enum xt_function_id function, const void *args)
{
	if (function == XT_clSetKernelArg && ((const struct xt_clSetKernelArg_args *)args)->arg_value)
		return NULL;
	return xt_cl_hooks[function];
}

uintptr_t xt_opencl_answer_missing(enum xt_function_id function);
