#include "writer/trace.h"

#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "common/stamp.h"
#include "common/text.h"
#include "writer/metrics.h"

static const char *const loss_names[] = {
#define LOSS_NAME(name, text) [XT_LOST_##name] = (text),
	XT_LOSSES(LOSS_NAME)
#undef LOSS_NAME
};

void xt_trace_resume(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	struct xt_cursor cursor = region->cursor;
	uint32_t buffered = cursor.text_end - region->text_written;

	trace->text_end =
		region->text + (buffered < XT_TEXT_BYTES / 2 && !region->file_failed ? buffered : 0);
	if (cursor.chunk)
		region->chunks[cursor.chunk].consumed = 8u * cursor.words;
}

void xt_trace_update_clock(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;

	if (xt_clock_map_covers(&region->clock, xt_stamp()))
		return;

	struct xt_stamp_pair now = xt_stamp_pair(region->system_clock);

	xt_clock_map_add(&region->clock, (struct xt_clock_pair){now.stamp, now.ns + region->clock_offset});
}

void xt_trace_add_metadata(struct xt_trace *trace, struct xt_text name, uint32_t pid, uint32_t tid,
			   const struct xt_value *values_end)
{
	xt_trace_add(trace, &(struct xt_trace_event){.phase = XT_PHASE_METADATA,
						     .name = name,
						     .pid = pid,
						     .tid = tid,
						     .values = trace->values.items,
						     .values_end = values_end});
}

void xt_trace_name_track(struct xt_trace *trace, uint32_t pid, uint32_t tid, const char *name, int32_t order)
{
	struct xt_value *values = trace->values.items;

	xt_trace_add_metadata(
		trace, tid ? XT_PLAIN("thread_name") : XT_PLAIN("process_name"), pid, tid,
		xt_put_text(values, XT_PLAIN("name"), xt_text_of_string(*name ? name : "unnamed")));
	xt_trace_add_metadata(trace, tid ? XT_PLAIN("thread_sort_index") : XT_PLAIN("process_sort_index"),
			      pid, tid,
			      xt_put(values, XT_PLAIN("sort_index"), XT_VALUE_SIGNED, (uint64_t)order));
}

/* Sets *size to what the file has grown by. */
static int write_text(struct xt_trace *trace, size_t *size)
{
	const char *bytes = trace->region->text;

	*size = (size_t)(trace->text_end - bytes);
	trace->text_end = trace->region->text;

	int error = xt_format_pack(&trace->format, &bytes, size);

	return error ? error : xt_file_write(&trace->file, trace->region->file_size, bytes, *size);
}

void xt_trace_flush(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	uint32_t text_size = (uint32_t)(trace->text_end - region->text);
	size_t size = 0;
	int error = region->file_failed ? 0 : write_text(trace, &size);

	if (error) {
		region->file_failed = true;
		xt_warn("cannot write %s: %s; the trace ends here and the program goes on", region->path,
			xt_file_error(error));
	}
	if (region->file_failed) {
		region->lost[XT_LOST_OUTPUT_FAILED] += region->timed_in_text;
	} else {
		region->text_written += text_size;
		region->file_size += size;
		region->timed += region->timed_in_text;
	}
	xt_log_flush(trace->log);
	region->timed_in_text = 0;
	trace->text_end = region->text;
}

struct counts {
	uint64_t launched, timed, lost, lost_by[XT_LOSS_COUNT], dropped_calls;
};

/* A command is counted as launched before it can be timed or lost, so that count is read last. */
static struct counts count_commands(struct xt_region *region)
{
	struct counts counts = {.timed = region->timed, .dropped_calls = region->dropped_calls};

	for (int reason = 1; reason < XT_LOSS_COUNT; reason++)
		counts.lost += counts.lost_by[reason] = region->lost[reason];
	counts.launched = region->launched_elsewhere;
	for (uint32_t i = 0; i < region->thread_count; i++)
		counts.launched += region->threads[i].launched;
	if (counts.launched > counts.timed + counts.lost) {
		counts.lost_by[XT_LOST_UNFINISHED] += counts.launched - counts.timed - counts.lost;
		counts.lost = counts.launched - counts.timed;
	}
	return counts;
}

static void add_summary(struct xt_trace *trace, const struct counts *counts, const char *ending)
{
	struct xt_value *at =
		xt_put(trace->values.items, XT_PLAIN("launched"), XT_VALUE_UNSIGNED, counts->launched);

	at = xt_put(at, XT_PLAIN("timed"), XT_VALUE_UNSIGNED, counts->timed);
	at = xt_put(at, XT_PLAIN("lost"), XT_VALUE_OBJECT, 0);
	for (int reason = 1; reason < XT_LOSS_COUNT; reason++)
		if (counts->lost_by[reason])
			at = xt_put(at, xt_text_of_string(loss_names[reason]), XT_VALUE_UNSIGNED,
				    counts->lost_by[reason]);
	at = xt_put_end(at, XT_VALUE_OBJECT);
	at = xt_put(at, XT_PLAIN("dropped_calls"), XT_VALUE_UNSIGNED, counts->dropped_calls);
	at = xt_put_metric_counts(at, &trace->region->metrics);
	if (trace->region->was_paused)
		at = xt_put(at, XT_PLAIN("paused"), XT_VALUE_BOOL, true);
	if (ending)
		at = xt_put_text(at, XT_PLAIN("ending"), xt_text_of_string(ending));
	xt_trace_add_metadata(trace, XT_PLAIN("xputrace_summary"), (uint32_t)trace->region->pid, 0, at);
}

static void say_counts(const struct xt_region *region, const struct counts *counts)
{
	char details[512] = "";

	for (int reason = 1; reason < XT_LOSS_COUNT; reason++)
		if (counts->lost_by[reason])
			xt_append(details, sizeof details, "%s%" PRIu64 " %s", *details ? ", " : " (",
				  counts->lost_by[reason], loss_names[reason]);
	if (*details)
		xt_append(details, sizeof details, ")");
	if (counts->dropped_calls)
		xt_append(details, sizeof details, "; %" PRIu64 " calls dropped", counts->dropped_calls);
	xt_append_metric_counts(details, sizeof details, &region->metrics);
	xt_say("%s %s: %" PRIu64 " launched, %" PRIu64 " timed, %" PRIu64 " lost%s",
	       region->file_failed ? "could not finish" : "wrote", region->path, counts->launched,
	       counts->timed, counts->lost, details);
}

/* The summary is left out of file_size, so that it can be taken back. A file that has filled its disk may
 * still have room for it; a pipe that has failed may be in the middle of an event. */
void xt_trace_close(struct xt_trace *trace, const char *ending)
{
	struct xt_region *region = trace->region;

	xt_trace_flush(trace);

	struct counts counts = count_commands(region);

	if (region->file_size && (trace->file.is_regular || !region->file_failed)) {
		add_summary(trace, &counts, ending);
		trace->text_end = xt_format_end(&trace->format, trace->text_end);
		if (write_text(trace, &(size_t){0}))
			region->file_failed = true;
	}
	region->is_closed = true;
	say_counts(region, &counts);
}

void xt_trace_reopen(struct xt_trace *trace)
{
	if (!trace->file.is_regular || xt_file_cut(&trace->file, trace->region->file_size))
		trace->region->file_failed = true;
	trace->region->is_closed = false;
}
