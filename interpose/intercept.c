/* The one wrapper behind every entry point. */
#include "interpose/routes.h"

#include "collector/core/modes.h"
#include "collector/core/observation.h"
#include "collector/core/session.h"
#include "collector/core/stacks.h"
#include "common/inlining.h"
#include "interpose/apis.h"

static inline __attribute__((always_inline)) uintptr_t make(struct xt_call *call,
							    enum xt_function_id function, uint64_t capacity)
{
	struct xt_open_call *open = call->thread->call;
	int32_t outer = atomic_load_explicit(&open->function, memory_order_relaxed);
	xt_hook_fn *hook = xt_hook_for(function, call->args);

	call->start = xt_stamp();
	atomic_store_explicit(&open->start, call->start, memory_order_relaxed);
	atomic_store_explicit(&open->first_argument, xt_load_unsigned(call->args, 8), memory_order_relaxed);
	atomic_store_explicit(&open->function, function, memory_order_relaxed);

	uintptr_t result = hook ? hook(call) : xt_call_forward(call);

	if (xt_functions[function].returns_result)
		result = (uint32_t)result;
	atomic_store_explicit(&open->function, outer, memory_order_relaxed);
	if (XT_SELDOM(call->mode & XT_MODE_UNRECORDED))
		xt_call_submit(call);
	else
		xt_call_record(call, function, call->is_in_vain ? xt_api_of(function)->not_ready : result,
			       capacity);
	return result;
}

static XT_APART uintptr_t make_in_mode(struct xt_call *call, uint64_t capacity)
{
	struct xt_observation observation;

	if (call->mode & XT_MODE_OBSERVED)
		xt_observe_begin(&observation, call, capacity);
	if (call->mode & XT_MODE_STACKED)
		call->thread->call->stack = call->stack = xt_stack_take(&call->thread->known_frames);

	struct xt_span first_wait =
		call->mode & XT_MODE_ANNOUNCED ? xt_call_announce(call) : (struct xt_span){0};
	uintptr_t result = make(call, call->function, capacity);

	if (call->mode & XT_MODE_STACKED)
		call->thread->call->stack = 0;
	if (call->mode & XT_MODE_ANNOUNCED)
		xt_call_await_log(call, first_wait, result);
	if (call->mode & XT_MODE_OBSERVED)
		xt_observe_end(&observation, result);
	return result;
}

static inline __attribute__((always_inline)) uintptr_t
trace(enum xt_function_id function, enum xt_route route, void *args, xt_invoke_fn *invoke, void *target)
{
	struct xt_thread *thread = xt_self;

	if (XT_SELDOM(!target) && !(target = xt_route_resolve(route, function)))
		return xt_api_entries[xt_functions[function].api].answer_missing(function);
	if (XT_SELDOM(!thread) && !(thread = xt_session_attach(function)))
		return invoke(target, args);
	/* Another library's wrapper, which our export has continued to, comes back by another route. */
	if (atomic_load_explicit(&thread->call->function, memory_order_relaxed) == (int32_t)function)
		return invoke(target, args);

	struct xt_call call = {.function = function,
			       .mode = atomic_load_explicit(&xt_modes[function], memory_order_acquire),
			       .error_number = *thread->errno_at,
			       .args = args,
			       .target = target,
			       .invoke = invoke,
			       .thread = thread};
	uint64_t capacity =
		xt_functions[function].capacity_field < 0 ? 0 : xt_capture_capacity(function, args);
	uintptr_t result =
		XT_SELDOM(call.mode) ? make_in_mode(&call, capacity) : make(&call, function, capacity);

	*thread->errno_at = call.error_number;
	return result;
}

static XT_ONE_PIECE XT_APART uintptr_t trace_any(enum xt_function_id function, enum xt_route route,
						 void *args, xt_invoke_fn *invoke, void *target)
{
	return trace(function, route, args, invoke, target);
}

static inline bool is_passed_by(enum xt_function_id function, const void *args, const void *target)
{
	unsigned mode = atomic_load_explicit(&xt_modes[function], memory_order_relaxed);

	return (mode & ~XT_MODE_PAUSED) == XT_MODE_UNRECORDED && target && !xt_hook_for(function, args);
}

/* Both ways out are jumps, so a call that is paused or filtered out costs next to nothing. */
uintptr_t xt_intercept(enum xt_function_id function, enum xt_route route, void *args, xt_invoke_fn *invoke)
{
	void *target = atomic_load_explicit(&xt_targets[route][function], memory_order_relaxed);

	return is_passed_by(function, args, target) ? invoke(target, args)
						    : trace_any(function, route, args, invoke, target);
}

uintptr_t xt_intercept_frequent(enum xt_function_id function, enum xt_route route, void *args,
				xt_invoke_fn *invoke)
{
	void *target = atomic_load_explicit(&xt_targets[route][function], memory_order_relaxed);

	return is_passed_by(function, args, target) ? invoke(target, args)
						    : trace(function, route, args, invoke, target);
}
