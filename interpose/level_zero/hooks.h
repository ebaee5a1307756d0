/* The hooks of Level Zero. See interpose/hook.h. */
#pragma once

#include "collector/level_zero/start.h"
#include "common/level_zero.h"
#include "interpose/hook.h"

typedef ze_result_t xt_ze_hook_fn(struct xt_call *call);

#pragma GCC visibility push(hidden)
extern xt_ze_hook_fn *const xt_ze_hooks[XT_FUNCTION_COUNT];

/* append_hooks.c. The first is for every append that has events and no hook of its own. */
xt_ze_hook_fn xt_hook_other_append, xt_hook_launch, xt_hook_launch_with_arguments, xt_hook_launch_indirect,
	xt_hook_launch_several, xt_hook_copy, xt_hook_copy_region, xt_hook_copy_from_context,
	xt_hook_image_copy, xt_hook_image_to_memory, xt_hook_image_from_memory, xt_hook_fill, xt_hook_barrier,
	xt_hook_append_signal, xt_hook_append_reset, xt_hook_append_wait, xt_hook_append_timestamp_query;

/* extension_hook.c */
xt_ze_hook_fn xt_hook_get_extension;

/* metric_hooks.c */
xt_ze_hook_fn xt_hook_use_counters, xt_hook_disable_counters, xt_hook_allocate_device,
	xt_hook_allocate_shared, xt_hook_create_physical, xt_hook_free, xt_hook_free_with_policy;
#pragma GCC visibility pop

/* NULL if the collector need not know of this call. Of kernel arguments, only those in local memory matter,
 * which have a size and no value. */
static inline xt_ze_hook_fn *xt_level_zero_hook_for(enum xt_function_id function, const void *args)
{
	if (function == XT_zeKernelSetArgumentValue &&
	    ((const struct xt_zeKernelSetArgumentValue_args *)args)->pArgValue)
		return NULL;
	if (xt_ze_hooks[function])
		return xt_ze_hooks[function];
	return xt_functions[function].signal_offset || xt_functions[function].waits_offset
		       ? xt_hook_other_append
		       : NULL;
}

uintptr_t xt_level_zero_answer_missing(enum xt_function_id function);
