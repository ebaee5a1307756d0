/* The one wrapper behind every entry point. */
#include "interpose/routes.h"

#include "collector/driver.h"
#include "interpose/hooks.h"

static __attribute__((noinline)) uintptr_t answer_missing(enum xt_function_id function)
{
	if (!xt_functions[function].returns_result)
		return 0;
	return xt_loader_symbol("zeInit") ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
					  : ZE_RESULT_ERROR_UNINITIALIZED;
}

static inline uintptr_t trace(struct xt_call *call)
{
	const struct xt_function *function = &xt_functions[call->function];
	struct xt_open_call *open = call->thread->call;
	int32_t outer = atomic_load_explicit(&open->function, memory_order_relaxed);
	xt_hook_fn *hook = xt_hooks[call->function];
	uint64_t capacity =
		function->capacity_field < 0 ? 0 : xt_capture_capacity(call->function, call->args);

	if (!hook && (function->signal_offset || function->waits_offset))
		hook = xt_hook_other_append;
	call->start = xt_stamp();
	atomic_store_explicit(&open->start, call->start, memory_order_relaxed);
	atomic_store_explicit(&open->first_argument, xt_load_unsigned(call->args, 8), memory_order_relaxed);
	atomic_store_explicit(&open->function, call->function, memory_order_relaxed);

	uintptr_t result = hook ? hook(call) : xt_call_forward(call);

	if (function->returns_result)
		result = (uint32_t)result;
	atomic_store_explicit(&open->function, outer, memory_order_relaxed);
	xt_call_record(call, result, capacity);
	return result;
}

uintptr_t xt_intercept(enum xt_function_id function, enum xt_route route, void *args, xt_invoke_fn *invoke)
{
	void *target = atomic_load_explicit(&xt_targets[route][function], memory_order_relaxed);
	struct xt_thread *thread = xt_self;

	if (__builtin_expect(!target, 0) && !(target = xt_route_resolve(route, function)))
		return answer_missing(function);
	if (__builtin_expect(!thread, 0) && !(thread = xt_thread_attach(function)))
		return invoke(target, args);
	/* Another library's wrapper, which our export has continued to, comes back by another route. */
	if (atomic_load_explicit(&thread->call->function, memory_order_relaxed) == (int32_t)function)
		return invoke(target, args);

	struct xt_call call = {.function = function,
			       .error_number = *thread->errno_at,
			       .args = args,
			       .target = target,
			       .invoke = invoke,
			       .thread = thread};
	uintptr_t result = trace(&call);

	*thread->errno_at = call.error_number;
	return result;
}
