#include "collector/call.h"

#include "collector/harvest.h"

/* Returns the record's size, or 0 if it needs more room than the chunk has left and `may_cut` is false. */
static size_t write_record(const struct xt_call *call, const struct xt_call_detail *detail, uint64_t capacity,
			   bool may_cut)
{
	struct xt_buffer *buffer = &call->thread->buffer;
	size_t args_size = xt_types[call->function].size;
	uint64_t duration = (uint64_t)(detail->end - call->start);

	if ((size_t)(buffer->end - buffer->at) < sizeof(struct xt_record) + sizeof *detail + args_size)
		return 0;

	struct xt_record *record = (struct xt_record *)buffer->at;
	char *at = (char *)(record + 1);

	*record =
		(struct xt_record){.type = call->function, .small = (uint32_t)duration, .start = call->start};
	if (detail->result || detail->correlation || duration > UINT32_MAX) {
		record->type |= XT_RECORD_DETAILED;
		at = mempcpy(at, detail, sizeof *detail);
	}
	xt_copy_words(at, call->args, args_size / 8);

	struct xt_capture capture = {
		.at = at + args_size,
		.end = buffer->end,
		.capacity = capacity,
		.succeeded = !xt_functions[call->function].returns_result ||
			     detail->result == ZE_RESULT_SUCCESS ||
			     detail->result == ZE_RESULT_WARNING_DROPPED_DATA,
	};

	xt_capture_call(&capture, call->function, at);
	return capture.ran_out && !may_cut ? 0 : (size_t)(capture.at - buffer->at);
}

void xt_call_record_fully(struct xt_call *call, uintptr_t result, int64_t end, uint64_t capacity)
{
	struct xt_buffer *buffer = &call->thread->buffer;
	struct xt_call_detail detail = {end, result,
					call->submission.count ? call->submission.correlation : 0,
					call->submission.count};
	size_t size = write_record(call, &detail, capacity, false);

	if (!size && xt_buffer_renew(buffer))
		size = write_record(call, &detail, capacity, true);
	if (size)
		xt_buffer_commit(buffer, size);
	else
		xt_region->dropped_calls++;
	/* Only now, so that the call is in the trace before the work that its arrow leads to. */
	if (call->submission.newest)
		xt_harvest_submit(&call->submission, buffer);
}
