#include "collector/core/call.h"

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/core/ranges.h"
#include "common/inlining.h"
#include "writer/writer.h"

/* Returns the record's size, or 0 if it needs more room than the chunk has left and `may_cut` is false. */
static inline size_t write_record(const struct xt_call *call, enum xt_function_id function,
				  const struct xt_call_detail *detail, uint64_t capacity, bool may_cut)
{
	struct xt_buffer *buffer = &call->thread->buffer;
	size_t args_size = xt_types[function].size;
	uint64_t duration = (uint64_t)(detail->end - call->start);

	if ((size_t)(buffer->end - buffer->at) < sizeof(struct xt_record) + sizeof *detail + args_size)
		return 0;

	struct xt_record *record = (struct xt_record *)buffer->at;
	char *at = (char *)(record + 1);

	xt_prefetch(buffer->at + 256, 128);
	*record = (struct xt_record){.type = function, .small = (uint32_t)duration, .start = call->start};
	if (detail->result || detail->correlation || detail->stack || duration > UINT32_MAX) {
		record->type |= XT_RECORD_DETAILED;
		*(struct xt_call_detail *)at = *detail;
		at += sizeof *detail;
	}
	xt_copy_words(at, call->args, args_size / 8);

	struct xt_capture capture = {
		.at = at + args_size,
		.end = buffer->end,
		.capacity = capacity,
		.succeeded = xt_call_succeeded(function, detail->result),
	};

	xt_capture_call(&capture, function, call->args);
	return capture.ran_out && !may_cut ? 0 : (size_t)(capture.at - buffer->at);
}

static XT_APART size_t write_to_new_chunk(const struct xt_call *call, struct xt_call_detail detail,
					  uint64_t capacity)
{
	return xt_buffer_renew(&call->thread->buffer)
		       ? write_record(call, call->function, &detail, capacity, true)
		       : 0;
}

/* `flag` is 0 or XT_RECORD_ANNOUNCED. Returns false if the call had to be dropped. */
static inline bool record(const struct xt_call *call, enum xt_function_id function,
			  const struct xt_call_detail *detail, uint64_t capacity, uint16_t flag)
{
	struct xt_buffer *buffer = &call->thread->buffer;
	size_t size = write_record(call, function, detail, capacity, false)
			      ?: write_to_new_chunk(call, *detail, capacity);

	if (!size) {
		xt_region->dropped_calls += !flag;
		return false;
	}
	if (flag)
		((struct xt_record *)buffer->at)->type |= flag;
	xt_buffer_commit(buffer, size);
	return true;
}

static void remove_arrows(const struct xt_submission *submission)
{
	struct xt_command *command = submission->newest;

	for (uint32_t i = 0; command && i < submission->count; i++, command = command->next)
		command->pending.work.has_arrow = false;
}

/* In an exit handler or a destructor, only the program's own waits show that the driver can still be asked.
 */
uint32_t xt_call_after_wait(uint32_t result)
{
	if (!result && xt_harvest_is_parked())
		xt_harvest_catch_up();
	return result;
}

uint32_t xt_call_forward_wait(struct xt_call *call)
{
	bool is_needed = xt_harvest_begin_blocking();
	uint32_t result = xt_call_forward(call);

	xt_harvest_end_blocking(is_needed);
	return xt_call_after_wait(result);
}

void xt_call_submit(struct xt_call *call)
{
	if (!call->submission.newest)
		return;
	xt_range_count_commands(call->submission.count);
	xt_harvest_submit(&call->submission, &call->thread->buffer);
	if (XT_SELDOM(call->may_have_waited))
		xt_call_after_wait(0);
}

static uint32_t enclosing_of(const struct xt_thread *thread)
{
	int32_t function = atomic_load_explicit(&thread->call->function, memory_order_relaxed);

	return function < 0 || xt_modes[function] & XT_MODE_UNRECORDED ? 0 : (uint32_t)function + 1;
}

/* No run of polls reaches over a pause. */
static void note_poll(struct xt_thread *thread)
{
	unsigned resume_count = xt_resume_count;

	if (thread->resume_count != resume_count)
		xt_end_polls();
	thread->resume_count = resume_count;
	thread->has_polled = true;
}

void xt_call_record_fully(struct xt_call *call, enum xt_function_id function, uintptr_t result, int64_t end,
			  uint64_t capacity)
{
	const struct xt_submission *submission = &call->submission;
	struct xt_call_detail detail = {end,
					result,
					submission->count ? submission->correlation : 0,
					{submission->count},
					call->stack};

	if (result == xt_api_of(function)->not_ready) {
		note_poll(call->thread);
		detail.enclosing = submission->count ?: enclosing_of(call->thread);
	}
	if (!record(call, function, &detail, capacity, 0))
		remove_arrows(submission);
	/* Only now, so that the call is in the trace before the work that its arrow leads to. */
	xt_call_submit(call);
}

XT_RARE void xt_call_add_overhead(struct xt_call *call, enum xt_overhead_cause cause, int64_t start)
{
	if (!(call->mode & XT_MODE_PAUSED))
		xt_buffer_add_overhead(&call->thread->buffer, cause, (struct xt_span){start, xt_stamp()});
}

XT_RARE void xt_call_begin_after(struct xt_call *call, enum xt_overhead_cause cause)
{
	xt_call_add_overhead(call, cause, call->start);
	call->start = xt_stamp();
	call->thread->call->start = call->start;
}

/* A record between unsuccessful polls would keep them from being folded. */
void xt_call_await_log(struct xt_call *call, struct xt_span first_wait, uintptr_t result)
{
	int64_t start = xt_stamp();

	xt_writer_flush();
	if (call->is_in_vain || result == xt_api_of(call->function)->not_ready)
		return;
	xt_buffer_add_overhead(&call->thread->buffer, XT_WAITED_FOR_LOG, first_wait);
	xt_call_add_overhead(call, XT_WAITED_FOR_LOG, start);
}

/* As for a failed call, whose pointers are not trusted and whose outputs are not read. */
struct xt_span xt_call_announce(struct xt_call *call)
{
	call->start = xt_stamp();
	record(call, call->function,
	       &(struct xt_call_detail){.end = call->start,
					.result =
						xt_functions[call->function].fails_with_null ? 0 : INT32_MAX},
	       0, XT_RECORD_ANNOUNCED);
	xt_writer_flush();
	return (struct xt_span){call->start, xt_stamp()};
}
