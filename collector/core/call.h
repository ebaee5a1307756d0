/* One traced call, from the moment it is intercepted until it is in its thread's buffer. */
#pragma once

#include "collector/core/capture.h"
#include "collector/core/command.h"
#include "collector/core/thread.h"
#include "common/prefetch.h"
#include "common/stamp.h"

/* Jumps to `target` with the packed arguments. The upper half of a result of 32 bits is then undefined. */
typedef uintptr_t xt_invoke_fn(void *target, const void *args);

struct xt_call {
	enum xt_function_id function;
	unsigned mode;    /* of enum xt_mode */
	int error_number; /* as the program is to see it */
	xt_ref stack;
	bool is_in_vain; /* a hook sets this for a poll that succeeds but finds nothing, so that repeats are
			    folded */
	bool may_have_waited; /* for the commands that it submits; see xt_call_after_wait */
	void *args;           /* a hook may change these for the driver, and then puts them back */
	void *target;
	xt_invoke_fn *invoke;
	struct xt_thread *thread;
	int64_t start;
	struct xt_submission submission;
};

/* Makes the program's call. */
static inline uintptr_t xt_call_forward(struct xt_call *call)
{
	int *errno_at = call->thread->errno_at;

	*errno_at = call->error_number;
	uintptr_t result = call->invoke(call->target, call->args);
	call->error_number = *errno_at;
	return result;
}

/* Makes a call that waits for the device, and returns a result in which 0 is success. */
uint32_t xt_call_forward_wait(struct xt_call *call);

/* The part of that which follows the call. Returns `result`. */
uint32_t xt_call_after_wait(uint32_t result);

/* Hands the call's commands, if any, to the harvester. Recording the call does this too. */
void xt_call_submit(struct xt_call *call);

/* Records that the tracer has worked inside the call from `start` until now, unless recording is paused. */
void xt_call_add_overhead(struct xt_call *call, enum xt_overhead_cause cause, int64_t start);

/* For such work before the call is forwarded: the call begins only now. */
void xt_call_begin_after(struct xt_call *call, enum xt_overhead_cause cause);

/* Has the call logged as one that is about to be made, and waits for that. Returns the wait. */
struct xt_span xt_call_announce(struct xt_call *call);

/* Waits until the call is in the log, and records both waits. */
void xt_call_await_log(struct xt_call *call, struct xt_span first_wait, uintptr_t result);

/* `function` is the call's, and is apart so that the compiler can know it. `capacity` is from
 * xt_capture_capacity. */
void xt_call_record_fully(struct xt_call *call, enum xt_function_id function, uintptr_t result, int64_t end,
			  uint64_t capacity);

/* The common call succeeded, was short, and has only values for arguments. */
static inline __attribute__((always_inline)) void
xt_call_record(struct xt_call *call, enum xt_function_id function, uintptr_t result, uint64_t capacity)
{
	const struct xt_type *type = &xt_types[function];
	struct xt_buffer *buffer = &call->thread->buffer;
	size_t words = type->size / 8, size = sizeof(struct xt_record) + type->size;
	int64_t end = xt_stamp();

	if (result || type->followed || call->stack || call->submission.newest ||
	    (uint64_t)(end - call->start) > UINT32_MAX || size > (size_t)(buffer->end - buffer->at)) {
		xt_call_record_fully(call, function, result, end, capacity);
		return;
	}

	struct xt_record *record = (struct xt_record *)buffer->at;

	xt_prefetch(buffer->at + 256, 1);
	*record = (struct xt_record){
		.type = function, .small = (uint32_t)(end - call->start), .start = call->start};
	xt_copy_words(record + 1, call->args, words);
	xt_buffer_commit(buffer, size);
}
