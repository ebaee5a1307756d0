#include "writer/events/calls.h"

#include "common/inlining.h"
#include "writer/events/stacks.h"

/* Inlined, since copying an event that has just been filled in stalls the processor. */
static inline __attribute__((always_inline)) struct xt_trace_event
call_slice(struct xt_trace *trace, const struct xt_thread_slot *thread, enum xt_function_id function,
	   struct xt_span stamps)
{
	return xt_thread_slice(trace, thread->tid, xt_name_text(xt_api_of(function)->category),
			       xt_name_text(xt_functions[function].name), stamps);
}

static bool reads_all_arguments(const struct xt_trace *trace, const struct xt_function *function)
{
	return !trace->summarizer || trace->log || function->api == XT_API_MPI ||
	       trace->summarizer->parameter_kinds >> function->kind & 1;
}

static struct xt_value *decode_what_is_read(struct xt_trace *trace, const struct xt_record *record)
{
	struct xt_call_view call = xt_call_view(record);
	const struct xt_function *function = &xt_functions[call.function];

	if (reads_all_arguments(trace, function))
		return xt_decode_arguments(&trace->values, &call);
	if (!function->wait_count_offset)
		return trace->values.items;
	return xt_put(trace->values.items, XT_PLAIN("numWaitEvents"), XT_VALUE_UNSIGNED,
		      xt_load_unsigned(call.args + function->wait_count_offset, sizeof(uint32_t)));
}

static struct xt_value *put_polls(struct xt_value *at, const struct xt_polls_record *polls, int64_t ns)
{
	double ns_per_stamp = polls->length ? (double)ns / (double)polls->length : 0;

	at = xt_put(at, XT_PLAIN("count"), XT_VALUE_UNSIGNED, polls->count);
	at = xt_put(at, XT_PLAIN("in_calls_ns"), XT_VALUE_UNSIGNED,
		    (uint64_t)((double)polls->in_calls * ns_per_stamp));
	if (polls->away)
		at = xt_put(at, XT_PLAIN("away_ns"), XT_VALUE_UNSIGNED,
			    (uint64_t)((double)polls->away * ns_per_stamp));
	return polls->is_in_turn ? xt_put(at, XT_PLAIN("in_turn"), XT_VALUE_BOOL, true) : at;
}

/* `polls` are those that it stands for, and `repeat` is the place of its arguments. Either may be NULL. */
static XT_APART void add_slice(struct xt_trace *trace, const struct xt_thread_slot *thread,
			       const struct xt_record *record, const struct xt_polls_record *polls,
			       struct xt_repeat *repeat)
{
	const struct xt_call_view call = xt_call_view(record);
	struct xt_trace_event event =
		call_slice(trace, thread, call.function,
			   polls ? (struct xt_span){polls->header.start, polls->header.start + polls->length}
				 : (struct xt_span){call.start, call.detail.end});
	struct xt_value *at = trace->values.items;

	event.written = xt_repeat_text(repeat);
	if (!event.written && !(polls && polls->arguments_differ)) {
		event.values_end = at = decode_what_is_read(trace, record);
		xt_trace_keep_parts(trace, repeat, &event, true);
	}
	if (trace->log) {
		xt_decode_result(at, call.function, call.detail.result);
		xt_log_call(trace->log, &event, at, polls ? polls->count : 1);
	}
	if (call.detail.result || xt_functions[call.function].fails_with_null)
		at = xt_decode_result(at, call.function, call.detail.result);
	if (call.detail.correlation) {
		event.flow = XT_FLOW_OUT;
		event.flow_id = call.detail.correlation;
		event.flow_count = (uint32_t)call.detail.command_count;
		at = xt_put(at, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, call.detail.correlation);
	}
	if (polls)
		at = put_polls(at, polls, event.end - event.start);
	if (call.detail.stack)
		at = xt_put_stack(trace, at, call.detail.stack);
	event.values_end = at;
	if (repeat && at == event.values && !reads_all_arguments(trace, &xt_functions[call.function]))
		event.rows = &repeat->rows;
	xt_trace_add(trace, &event);
}

void xt_add_polls(struct xt_trace *trace, const struct xt_thread_slot *thread,
		  const struct xt_polls_record *polls)
{
	add_slice(trace, thread, (const struct xt_record *)polls->first, polls, NULL);
}

XT_RARE void xt_add_list_part(struct xt_trace *trace, const struct xt_thread_slot *thread,
			      const struct xt_record *record)
{
	struct xt_call_view part = xt_call_view(record);

	part.function = record->small;

	struct xt_trace_event event =
		call_slice(trace, thread, part.function, (struct xt_span){part.start, part.start});

	event.phase = XT_PHASE_INSTANT;
	event.values_end = xt_decode_arguments(&trace->values, &part);
	xt_trace_add(trace, &event);
}

static XT_RARE void add_announcement(struct xt_trace *trace, struct xt_thread_slot *thread,
				     const struct xt_record *record)
{
	struct xt_call_view call = xt_call_view(record);
	struct xt_trace_event event =
		call_slice(trace, thread, call.function, (struct xt_span){call.start, call.start});

	event.values_end = xt_decode_arguments(&trace->values, &call);
	if (trace->log)
		xt_log_call(trace->log, &event, NULL, 0);
}

/* A summary's rows do not depend on the arguments. */
static inline struct xt_repeat_key key_of(const struct xt_trace *trace, uint32_t tid,
					  const struct xt_call_view *call)
{
	return (struct xt_repeat_key){trace->format.restarts, (uint64_t)tid << 16 | call->function,
				      call->args,
				      trace->summarizer ? 0 : (size_t)(call->end - call->args) / 8};
}

/* Whether the place has all that there is to tell of a call without details, but for its times. */
static inline bool tells_all(const struct xt_repeat *repeat, enum xt_function_id function)
{
	return repeat && (xt_repeat_text(repeat) || repeat->rows) && !xt_functions[function].fails_with_null;
}

static inline void add_repeated(struct xt_trace *trace, uint32_t tid, const struct xt_call_view *call,
				const struct xt_repeat *repeat)
{
	struct xt_trace_event event = xt_thread_slice(trace, tid, XT_NO_KEY, XT_NO_KEY,
						      (struct xt_span){call->start, call->detail.end});

	if (trace->summarizer) {
		trace->summarizer->add_call_again(repeat->rows, event.start, event.end);
		trace->summary.is_stale = true;
	} else {
		event.written = &repeat->parts;
		trace->text_end = xt_format_encode(&trace->format, trace->text_end, &event, false);
	}
}

XT_ONE_PIECE XT_APART const char *xt_add_repeated_calls(struct xt_trace *trace,
							const struct xt_thread_slot *thread, const char *at,
							const char *end)
{
	if (!trace->repeats)
		return at;

	struct xt_repeat *latest = trace->repeats->latest;
	uint32_t tid = thread->tid;

	while (at < end && xt_record_at(at)->type < XT_FUNCTION_COUNT) {
		const struct xt_call_view call = xt_call_view(xt_record_at(at));
		struct xt_repeat *repeat = xt_repeat_follow(latest, key_of(trace, tid, &call));

		if (!tells_all(repeat, call.function))
			break;
		add_repeated(trace, tid, &call, repeat);
		latest = repeat;
		at = call.end;
	}
	trace->repeats->latest = latest;
	return at;
}

XT_ONE_PIECE bool xt_add_call(struct xt_trace *trace, struct xt_thread_slot *thread,
			      const struct xt_record *record)
{
	const struct xt_call_view call = xt_call_view(record);

	if (record->type & XT_RECORD_ANNOUNCED) {
		add_announcement(trace, thread, record);
		return true;
	}

	struct xt_repeat *repeat = xt_repeat_find(trace->repeats, key_of(trace, thread->tid, &call));

	if (!(record->type & XT_RECORD_DETAILED) && tells_all(repeat, call.function))
		add_repeated(trace, thread->tid, &call, repeat);
	else
		add_slice(trace, thread, record, NULL, repeat);
	return call.detail.stack;
}

void xt_add_overhead(struct xt_trace *trace, struct xt_thread_slot *thread,
		     const struct xt_overhead_record *record)
{
	static const char *const names[] = {
		[XT_WAITED_FOR_WRITER] = "xputrace: waiting for the writer",
		[XT_WAITED_FOR_HARVESTER] = "xputrace: waiting for the harvester",
		[XT_SET_UP_METRICS] = "xputrace: setting up metrics and sensors",
		[XT_FLUSHED] = "xputrace: flushing",
		[XT_WAITED_FOR_LOG] = "xputrace: waiting for the log",
		[XT_RELEASED_EVENTS] = "xputrace: releasing its OpenCL events",
		[XT_PAUSED] = XT_PAUSE_NAME,
		[XT_PAUSING] = XT_PAUSING_NAME,
		[XT_BEGINNING] = XT_BEGINNING_NAME,
	};
	enum xt_overhead_cause cause = record->header.small;
	struct xt_span span = {record->header.start, record->end};

	/* What is kept begins in this pause. */
	if (cause == XT_PAUSED && span.start < trace->region->window.cutoff && !trace->cursor.in_file) {
		cause = XT_BEGINNING;
		span.start = span.end;
	}

	struct xt_trace_event event = xt_thread_slice(
		trace, thread->tid, cause >= XT_PAUSED ? XT_PLAIN("xputrace_gap") : XT_PLAIN("overhead"),
		xt_text_of_string(names[cause]), span);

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
