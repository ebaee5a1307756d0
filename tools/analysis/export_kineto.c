#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/edit.h"
#include "tools/analysis/export.h"
#include "tools/analysis/output.h"

struct writer {
	const struct xt_destination *to;
	struct xt_output output;
	bool is_open, is_imported, is_first;
	int64_t rank, next_free_rank;
	int64_t unranked_pid; /* of the latest process, or -1 if that has a rank */
	struct xt_read_event event;
	struct xt_bytes line;
};

static int close_file(struct writer *writer, int error)
{
	if (!writer->is_open)
		return error;
	writer->is_open = false;
	fputs("\n]}\n", writer->output.stream);
	return xt_output_close(&writer->output, error);
}

static int open_file(struct writer *writer, int64_t rank, const struct xt_read_event *header)
{
	char *path = xt_sprintf("%s/rank-%" PRId64 ".json", writer->to->path, rank);
	int error =
		close_file(writer, 0)
			?: xt_output_open(&writer->output, path, writer->to->inputs, writer->to->may_replace);

	free(path);
	if (error)
		return error;
	writer->is_open = writer->is_first = true;
	writer->rank = rank;
	writer->next_free_rank = xt_max(writer->next_free_rank, rank + 1);
	/* Holistic Trace Analysis finds the rank by searching for this text, with the space. */
	fprintf(writer->output.stream,
		"{\"schemaVersion\": 1,\n\"distributedInfo\": {\"rank\": %" PRId64
		"},\n\"displayTimeUnit\": \"ms\",\n"
		"\"baseTimeNanoseconds\": %" PRId64 ",\n\"traceEvents\": [",
		rank, xt_token_count(XT_ARG(header, "base_ns"), 0));
	return 0;
}

/* The processes of one rank share a file. One without a rank gets a number of its own, but another tool's
 * trace without one joins the process before it if it is of that process. */
static int begin_process(struct writer *writer, const struct xt_read_event *header)
{
	int64_t rank = xt_token_count(XT_ARG(header, "rank"), -1),
		pid = xt_token_count(XT_ARG(header, "pid"), 0);
	bool is_same_process = rank < 0 && pid == writer->unranked_pid;

	writer->unranked_pid = rank < 0 ? pid : -1;
	writer->is_imported = XT_IS(XT_ARG(header, "imported"), "true");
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

/* Holistic Trace Analysis knows the calls that submit work only by their CUDA names. */
static const char *cuda_name(struct xt_token function)
{
	static const struct {
		const char *part, *name;
	} names[] = {
		{"Launch", "cudaLaunchKernel"}, {"Copy", "cudaMemcpyAsync"},
		{"Fill", "cudaMemsetAsync"},    {"CommandLists", "cudaLaunchKernel"},
		{"Graph", "cudaLaunchKernel"},
	};

	for (size_t i = 0; i < XT_COUNT(names) && function.length; i++)
		if (memmem(function.at, function.length, names[i].part, strlen(names[i].part)))
			return names[i].name;
	return NULL;
}

static void rewrite_call(const struct xt_read_event *call, struct xt_bytes *out)
{
	const char *name = XT_ARG(call, "correlation").length ? cuda_name(call->name) : NULL;

	out->length = 0;
	XT_ADD(out, "{\"cat\":\"cuda_runtime\",");
	for (const struct xt_member *field = call->fields.items;
	     field < call->fields.items + call->fields.count; field++)
		if (!XT_IS(field->key, "cat") && !XT_IS(field->key, "args") &&
		    !(name && XT_IS(field->key, "name")))
			xt_edit_keep(out, field);
	if (name) {
		XT_ADD(out, "\"name\":\"");
		xt_bytes_add(out, name, strlen(name));
		XT_ADD(out, "\",\"args\":{\"function\":");
		xt_bytes_add(out, call->name.at, call->name.length);
		XT_ADD(out, ",");
	} else {
		XT_ADD(out, "\"args\":{");
	}
	for (size_t i = 0; i < call->args.count; i++)
		xt_edit_keep(out, &call->args.items[i]);
	xt_edit_close(out, '}');
	XT_ADD(out, "}");
}

static int add(void *context, struct xt_bytes *text)
{
	struct writer *writer = context;
	const struct xt_read_event *event = &writer->event;

	xt_event_rescan(&writer->event, text);

	int error = xt_event_is_header(event) ? begin_process(writer, event) : 0;

	/* Kineto has neither, and they would be taken for host operators and kernels. */
	if (error || XT_IS_STRING(event->category, "kernel_tile") ||
	    XT_IS_STRING(event->category, "gpu_barrier"))
		return error;
	if (XT_IS_STRING(event->category, "xpu_driver") && !writer->is_imported) {
		rewrite_call(event, &writer->line);
		text = &writer->line;
	}
	fputs_unlocked(writer->is_first ? "\n" : ",\n", writer->output.stream);
	writer->is_first = false;
	return fwrite_unlocked(text->data, text->length, 1, writer->output.stream) ? 0 : -EIO;
}

int xt_export_kineto(const struct xt_plan *plan, const struct xt_destination *to,
		     struct xt_merge_result *result)
{
	struct writer writer = {.to = to};

	if (mkdir(to->path, 0777) != 0 && errno != EEXIST) {
		xt_say("cannot make the folder %s: %s", to->path, strerror(errno));
		return -EIO;
	}

	int error = close_file(&writer, xt_merge(plan, (struct xt_sink){add, &writer}, false, result));

	xt_event_free(&writer.event);
	free(writer.line.data);
	return error;
}
