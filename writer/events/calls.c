#include "writer/events/calls.h"

#include "writer/events/stacks.h"

static inline struct xt_trace_event call_slice(struct xt_trace *trace, const struct xt_thread_slot *thread,
					       enum xt_function_id function, struct xt_span stamps)
{
	struct xt_trace_event event = xt_thread_slice(trace, thread->tid, stamps.start, stamps.end);

	event.category = xt_name_text(xt_api_of(function)->category);
	event.name = xt_name_text(xt_functions[function].name);
	return event;
}

static void announce(struct xt_trace *trace, const struct xt_thread_slot *thread,
		     const struct xt_call_view *call)
{
	struct xt_trace_event event =
		call_slice(trace, thread, call->function, (struct xt_span){call->start, call->start});

	event.values_end = xt_decode_arguments(&trace->values, call);
	if (trace->log)
		xt_log_call(trace->log, &event, NULL, 0);
}

static struct xt_value *decode_what_is_read(struct xt_trace *trace, const struct xt_call_view *call)
{
	const struct xt_function *function = &xt_functions[call->function];

	if (!trace->summarizer || trace->log || function->api == XT_API_MPI ||
	    trace->summarizer->parameter_kinds >> function->kind & 1)
		return xt_decode_arguments(&trace->values, call);
	if (!function->wait_count_offset)
		return trace->values.items;
	return xt_put(trace->values.items, XT_PLAIN("numWaitEvents"), XT_VALUE_UNSIGNED,
		      xt_load_unsigned(call->args + function->wait_count_offset, sizeof(uint32_t)));
}

static void add_slice(struct xt_trace *trace, const struct xt_thread_slot *thread,
		      const struct xt_call_view *call, const struct xt_fold *fold)
{
	uint64_t count = fold ? fold->count : 1;
	struct xt_trace_event event =
		call_slice(trace, thread, call->function, (struct xt_span){call->start, call->detail.end});
	struct xt_value *at = decode_what_is_read(trace, call);

	if (trace->log) {
		xt_decode_result(at, call);
		event.values_end = at;
		xt_log_call(trace->log, &event, at, count);
	}
	if (call->detail.result || xt_functions[call->function].fails_with_null)
		at = xt_decode_result(at, call);
	if (call->detail.correlation) {
		event.flow = XT_FLOW_OUT;
		event.flow_id = call->detail.correlation;
		event.flow_count = (uint32_t)call->detail.command_count;
		at = xt_put(at, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, call->detail.correlation);
	}
	if (count > 1) {
		double share = fold->end > call->start
				       ? (double)fold->in_calls / (double)(fold->end - call->start)
				       : 0;

		at = xt_put(at, XT_PLAIN("count"), XT_VALUE_UNSIGNED, count);
		at = xt_put(at, XT_PLAIN("in_calls_ns"), XT_VALUE_UNSIGNED,
			    (uint64_t)(share * (double)(event.end - event.start)));
	}
	if (call->detail.stack)
		at = xt_put_stack(trace, at, call->detail.stack);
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
	add_slice(trace, thread, &call, fold);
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

	if (record->type & XT_RECORD_ANNOUNCED) {
		if (!fold->count ||
		    xt_call_view((const struct xt_record *)fold->first).function != call.function) {
			xt_end_fold(trace, thread);
			announce(trace, thread, &call);
		}
		return;
	}
	if (call.detail.result != xt_api_of(call.function)->not_ready || record->words > XT_FOLD_WORDS) {
		xt_end_fold(trace, thread);
		add_slice(trace, thread, &call, NULL);
		return;
	}
	if (!continues(fold, &call) || xt_fold_is_over(trace, fold, call.start)) {
		xt_end_fold(trace, thread);
		memcpy(fold->first, record, (size_t)8 * record->words);
		fold->in_calls = 0;
	}
	fold->in_calls += call.detail.end > call.start ? call.detail.end - call.start : 0;
	fold->end = call.detail.end;
	fold->count++;
}

void xt_add_overhead(struct xt_trace *trace, struct xt_thread_slot *thread,
		     const struct xt_overhead_record *record)
{
	xt_end_fold(trace, thread);

	struct xt_trace_event event = xt_thread_slice(trace, thread->tid, record->header.start, record->end);

	event.category = XT_PLAIN("overhead");
	event.name = record->header.small == XT_WAITED_FOR_WRITER
			     ? XT_PLAIN("xputrace: waiting for the writer")
		     : record->header.small == XT_WAITED_FOR_HARVESTER
			     ? XT_PLAIN("xputrace: waiting for the harvester")
			     : XT_PLAIN("xputrace: setting up metrics and sensors");
	xt_trace_add(trace, &event);
}

void xt_add_open_call(struct xt_trace *trace, struct xt_thread_slot *thread, int64_t end)
{
	int32_t function = thread->call.function;

	if (function < 0 || function >= XT_FUNCTION_COUNT)
		return;

	struct xt_trace_event event =
		call_slice(trace, thread, function, (struct xt_span){thread->call.start, end});
	struct xt_value *at =
		xt_decode_first_argument(trace->values.items, function, thread->call.first_argument);

	if (thread->call.stack)
		at = xt_put_stack(trace, at, thread->call.stack);
	event.values_end = xt_put(at, XT_PLAIN("never_returned"), XT_VALUE_BOOL, true);
	xt_trace_add(trace, &event);
}
