#include "writer/calls.h"

static struct xt_trace_event thread_slice(struct xt_trace *trace, const struct xt_thread_slot *thread,
					  int64_t start, int64_t end)
{
	return (struct xt_trace_event){
		.phase = XT_PHASE_SLICE,
		.pid = (uint32_t)trace->region->pid,
		.tid = thread->tid,
		.start = xt_trace_time(trace, start),
		.end = xt_trace_time(trace, end > start ? end : start),
		.values = trace->values.items,
		.values_end = trace->values.items,
	};
}

static void add_slice(struct xt_trace *trace, const struct xt_thread_slot *thread,
		      const struct xt_call_view *call, uint64_t count)
{
	struct xt_trace_event event = thread_slice(trace, thread, call->start, call->detail.end);
	struct xt_value *at = xt_decode_call(&trace->values, call);

	if (call->detail.correlation) {
		event.flow = XT_FLOW_OUT;
		event.flow_id = call->detail.correlation;
		event.flow_count = (uint32_t)call->detail.command_count;
		at = xt_put(at, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, call->detail.correlation);
	}
	if (count > 1)
		at = xt_put(at, XT_PLAIN("count"), XT_VALUE_UNSIGNED, count);
	event.category = XT_PLAIN("xpu_driver");
	event.name = xt_name_text(xt_functions[call->function].name);
	event.values_end = at;
	xt_trace_add(trace, &event);
}

void xt_end_fold(struct xt_trace *trace, struct xt_thread_slot *thread)
{
	struct xt_fold *fold = &thread->fold;

	if (!fold->count)
		return;

	struct xt_call_view call = xt_call_view((const struct xt_record *)fold->first);

	call.detail.end = fold->end;
	add_slice(trace, thread, &call, fold->count);
	fold->count = 0;
}

static bool continues(const struct xt_fold *fold, const struct xt_call_view *call)
{
	struct xt_call_view first = xt_call_view((const struct xt_record *)fold->first);

	return fold->count && first.function == call->function &&
	       first.end - first.args == call->end - call->args &&
	       !memcmp(first.args, call->args, (size_t)(call->end - call->args));
}

void xt_add_call(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record)
{
	struct xt_call_view call = xt_call_view(record);
	struct xt_fold *fold = &thread->fold;

	if (call.detail.result != ZE_RESULT_NOT_READY || record->words > XT_FOLD_WORDS) {
		xt_end_fold(trace, thread);
		add_slice(trace, thread, &call, 1);
		return;
	}
	if (!continues(fold, &call)) {
		xt_end_fold(trace, thread);
		memcpy(fold->first, record, (size_t)8 * record->words);
	}
	fold->end = call.detail.end;
	fold->count++;
}

void xt_add_overhead(struct xt_trace *trace, struct xt_thread_slot *thread,
		     const struct xt_overhead_record *record)
{
	xt_end_fold(trace, thread);

	struct xt_trace_event event = thread_slice(trace, thread, record->header.start, record->end);

	event.category = XT_PLAIN("overhead");
	event.name = record->header.small == XT_WAITED_FOR_WRITER
			     ? XT_PLAIN("xputrace: waiting for the writer")
			     : XT_PLAIN("xputrace: waiting for the harvester");
	xt_trace_add(trace, &event);
}

void xt_add_open_call(struct xt_trace *trace, struct xt_thread_slot *thread, int64_t end)
{
	int32_t function = thread->call.function;

	if (function < 0 || function >= XT_FUNCTION_COUNT)
		return;

	struct xt_trace_event event = thread_slice(trace, thread, thread->call.start, end);
	struct xt_value *at =
		xt_decode_first_argument(trace->values.items, function, thread->call.first_argument);

	event.category = XT_PLAIN("xpu_driver");
	event.name = xt_name_text(xt_functions[function].name);
	event.values_end = xt_put(at, XT_PLAIN("never_returned"), XT_VALUE_BOOL, true);
	xt_trace_add(trace, &event);
}
