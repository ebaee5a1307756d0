#include "tools/analysis/summary/read.h"

#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "tools/analysis/base/summary_format.h"
#include "tools/analysis/summary/records.h"
#include "tools/analysis/support/progress.h"
#include "tools/analysis/tally/calls.h"

struct summary {
	struct xt_record_reader records;
	int64_t expected_count; /* of processes */
	size_t described_count;
};

static bool fail(struct summary *summary, const char *member, const char *fault)
{
	summary->records.member = member;
	summary->records.fault = fault;
	return false;
}

static bool begin_process(struct summary *summary, const struct xt_trace_event *header, const char *path)
{
	struct xt_profile *profile = summary->records.profile;

	if (xt_as_count(XT_ARG(header, XT_SUMMARY_MARK), 0) != XT_SUMMARY_VERSION)
		return fail(summary, XT_SUMMARY_MARK, "is not a version");
	if (summary->described_count < profile->process_count)
		return fail(summary, XT_SUMMARY_PROCESS, "is missing before this header");
	if ((int64_t)profile->process_count >= summary->expected_count)
		return fail(summary, XT_SUMMARY_PROCESS_COUNT, "is less than the file's processes");

	struct xt_process *process = xt_must(calloc(1, sizeof *process));

	XT_RESERVE(profile->processes, profile->process_capacity, profile->process_count + 1);
	profile->processes[profile->process_count++] = process;
	profile->lacks_memory |= xt_origin_set(&process->origin, header) != 0;
	process->path = path;
	process->is_from_summary = true;
	return true;
}

/* The tracer ends a summary as it does a trace, and so does `run` after a crash. */
static void take_ending(struct xt_profile *profile, struct xt_process *process,
			const struct xt_trace_event *event)
{
	if (XT_ARG(event, "never_returned")) {
		xt_tally_last_call(profile, process, event);
	} else if (XT_IS(event->name, "xputrace_summary")) {
		free(process->summary);
		process->summary = xt_must(xt_event_copy(event));
	}
}

static bool take_event(struct summary *summary, const struct xt_trace_event *event, const char *path)
{
	struct xt_record_reader *records = &summary->records;
	struct xt_profile *profile = records->profile;

	if (xt_event_is_header(event))
		return begin_process(summary, event, path);

	struct xt_process *process = profile->processes[profile->process_count - 1];

	if (XT_IS(event->name, XT_SUMMARY_TOTALS))
		return xt_read_members(records, &xt_profile_fields, profile, event->values,
				       event->values_end);
	if (!XT_IS(event->name, XT_SUMMARY_PROCESS))
		take_ending(profile, process, event);
	else if (++summary->described_count > profile->process_count)
		return fail(summary, XT_SUMMARY_PROCESS, "comes twice");
	else if (!xt_read_members(records, &xt_process_fields, process, event->values, event->values_end))
		return false;
	process->origin.is_excerpt |= process->was_paused;
	return true;
}

int xt_summary_read(struct xt_reader *reader, struct xt_profile *profile)
{
	const struct xt_trace_event *event = &reader->current.event;
	const struct xt_trace_file *file = &reader->file;
	struct summary summary = {.records.profile = profile,
				  .expected_count = xt_as_count(XT_ARG(event, XT_SUMMARY_PROCESS_COUNT), 1)};
	int64_t version = xt_as_count(XT_ARG(event, XT_SUMMARY_MARK), 0);
	int status = 1;

	while (status > 0 && take_event(&summary, event, file->path))
		status = xt_reader_next(reader);
	if (status < 0 || (!status && (int64_t)summary.described_count == summary.expected_count))
		return status;
	xt_progress_clear();
	if (version > XT_SUMMARY_VERSION)
		xt_say("%s is in summary format %" PRId64
		       ", and this xputrace reads format %d; use a newer one",
		       file->path, version, XT_SUMMARY_VERSION);
	else if (status)
		xt_say("%s, event %" PRIu64 ", before byte %" PRIu64 ": the summary is damaged: \"%s\" %s",
		       file->path, file->event_count, xt_trace_file_offset(file) + 1, summary.records.member,
		       summary.records.fault);
	else
		xt_say("%s, event %" PRIu64 ", byte %" PRIu64
		       ": the summary is cut off, so its totals would be wrong",
		       file->path, file->event_count + 1, xt_trace_file_offset(file) + 1);
	return -EINVAL;
}
