#include <errno.h>
#include <inttypes.h>

#include "common/api.h"
#include "common/message.h"
#include "tools/analysis/export/encoder.h"
#include "tools/analysis/export/export.h"
#include "tools/analysis/export/messages.h"
#include "tools/analysis/support/output.h"

struct writer {
	const struct xt_destination *to;
	struct xt_output output;
	struct xt_encoder encoder;
	bool is_open, is_imported;
	int64_t rank, next_free_rank;
	int64_t unranked_pid; /* of the latest process, or -1 if that has a rank */
	struct xt_value_list args;
};

static int close_file(struct writer *writer, int error)
{
	if (!writer->is_open)
		return error;
	writer->is_open = false;
	error = xt_encoder_close(&writer->encoder, error);
	fputs("}\n", writer->output.stream);
	return xt_output_close(&writer->output, error);
}

static int open_file(struct writer *writer, int64_t rank, const struct xt_trace_event *header)
{
	char *path = xt_sprintf("%s/rank-%" PRId64 ".json", writer->to->path, rank);
	int error =
		close_file(writer, 0)
			?: xt_output_open(&writer->output, path, writer->to->inputs, writer->to->may_replace);
	int64_t base_ns = 0;

	xt_as_exact(XT_ARG(header, "base_ns"), &base_ns);
	free(path);
	if (error)
		return error;
	writer->is_open = true;
	writer->rank = rank;
	writer->next_free_rank = xt_max(writer->next_free_rank, rank + 1);
	/* Holistic Trace Analysis finds the rank by searching for this text, with the space. */
	fprintf(writer->output.stream,
		"{\"schemaVersion\": 1,\n\"distributedInfo\": {\"rank\": %" PRId64
		"},\n\"displayTimeUnit\": \"ms\",\n"
		"\"baseTimeNanoseconds\": %" PRId64 ",\n\"traceEvents\": ",
		rank, base_ns);
	return xt_encoder_open(&writer->encoder, writer->output.stream, false);
}

/* The processes of one rank share a file. One without a rank gets a number of its own, but another tool's
 * trace without one joins the process before it if it is of that process. */
static int begin_process(struct writer *writer, const struct xt_trace_event *header)
{
	int64_t rank = xt_as_count(XT_ARG(header, "rank"), -1), pid = xt_as_count(XT_ARG(header, "pid"), 0);
	bool is_same_process = rank < 0 && pid == writer->unranked_pid;

	writer->unranked_pid = rank < 0 ? pid : -1;
	writer->is_imported = xt_is_true(XT_ARG(header, "imported"));
	if (writer->is_open && (rank == writer->rank || (is_same_process && writer->is_imported)))
		return 0;
	if (rank >= 0 && rank < writer->next_free_rank) {
		xt_say("rank %" PRId64 " comes after rank %" PRId64
		       " in merged traces that overlap; export from the "
		       "ranks' own traces",
		       rank, writer->rank);
		return -EINVAL;
	}
	return open_file(writer, rank < 0 ? writer->next_free_rank : rank, header);
}

/* Holistic Trace Analysis knows the calls that submit work, and those that wait, only by their CUDA names. */
static const char *cuda_name(const struct xt_trace_event *call)
{
	char function[128];

	snprintf(function, sizeof function, "%.*s", (int)call->name.length, call->name.bytes);

	enum xt_call_kind kind = xt_call_kind_of(function);

	if (kind == XT_CALL_WAIT)
		return strstr(function, "Event")    ? "cudaEventSynchronize"
		       : strstr(function, "Device") ? "cudaDeviceSynchronize"
						    : "cudaStreamSynchronize";
	if (kind == XT_CALL_POLL)
		return "cudaEventQuery";
	if (!XT_ARG(call, "correlation"))
		return NULL;
	if (kind == XT_CALL_COPY || kind == XT_CALL_FILL)
		return kind == XT_CALL_COPY ? "cudaMemcpyAsync" : "cudaMemsetAsync";
	return kind == XT_CALL_LAUNCH || kind == XT_CALL_REPLAY ? "cudaLaunchKernel" : NULL;
}

static void add_args(struct xt_value_list *args, const struct xt_trace_event *event)
{
	bool is_work = XT_IS(event->category, "kernel") || XT_IS(event->category, "gpu_memcpy") ||
		       XT_IS(event->category, "gpu_memset");

	/* It takes any event that has a stream for a kernel. */
	for (XT_EACH_VALUE(arg, event->values, event->values_end))
		if (is_work || !XT_IS(xt_value_key(arg), "stream"))
			for (const struct xt_value *part = arg, *end = xt_value_after(arg); part < end;
			     part++)
				*xt_value_add(args) = *part;
}

/* It rounds a slice's times inward to microseconds, and fails on one that then ends before it starts. An
 * arrow's source moves back, since Perfetto drops an arrow whose target comes first. */
static void keep_from_turning_over(struct xt_trace_event *slice)
{
	int64_t rounded_start = (slice->start + 999) / 1000 * 1000;

	if (slice->end < rounded_start)
		slice->start = slice->end = slice->flow == XT_FLOW_OUT ? rounded_start - 1000 : rounded_start;
}

static int add(void *context, const struct xt_trace_event *original, const struct xt_value_list *others)
{
	struct writer *writer = context;
	struct xt_trace_event event = *original;
	int error = xt_event_is_header(&event) ? begin_process(writer, &event) : 0;

	/* Kineto has neither, and they would be taken for host operators and kernels. */
	if (error || XT_IS(event.category, "kernel_tile") || XT_IS(event.category, "gpu_barrier"))
		return error;
	/* An arrow cannot lead from one file to another. */
	if (XT_IS(event.category, XT_MESSAGE_CATEGORY))
		return 0;
	if (event.phase != XT_PHASE_SLICE)
		return xt_encoder_add(&writer->encoder, &event, others);
	keep_from_turning_over(&event);
	if (writer->is_imported)
		return xt_encoder_add(&writer->encoder, &event, others);

	const char *name = XT_IS(event.category, "xpu_driver") ? cuda_name(&event) : NULL;

	writer->args.count = 0;
	if (name) {
		xt_put_text(xt_value_add(&writer->args), XT_PLAIN("function"), event.name);
		event.name = xt_text_of_string(name);
	}
	add_args(&writer->args, &event);
	if (XT_IS(event.category, "xpu_driver"))
		event.category = XT_PLAIN("cuda_runtime");
	event.values = writer->args.items;
	event.values_end = writer->args.items + writer->args.count;
	return xt_encoder_add(&writer->encoder, &event, others);
}

int xt_export_kineto(const struct xt_plan *plan, const struct xt_destination *to,
		     struct xt_merge_result *result)
{
	struct writer writer = {.to = to};

	if (mkdir(to->path, 0777) != 0 && errno != EEXIST) {
		xt_say("cannot make the folder %s: %s", to->path, strerror(errno));
		return -EIO;
	}
	XT_RESERVE(writer.args.items, writer.args.capacity, 1);

	int error = close_file(&writer, xt_merge(plan, (struct xt_sink){add, &writer}, false, result));

	free(writer.args.items);
	return error;
}
