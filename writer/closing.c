#include "writer/closing.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/message.h"
#include "common/text.h"
#include "writer/events/metrics.h"
#include "writer/summary.h"

static const char *const loss_names[] = {
#define LOSS_NAME(name, text) [XT_LOST_##name] = (text),
	XT_LOSSES(LOSS_NAME)
#undef LOSS_NAME
};

struct counts {
	uint64_t launched, timed, lost, lost_by[XT_LOSS_COUNT], dropped_calls;
};

/* A command is counted as launched before it can be timed or lost, so that count is read last. */
static struct counts count_commands(const struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	struct counts counts = {.timed = trace->cursor.in_file,
				.lost_by[XT_LOST_NOT_KEPT] = trace->cursor.not_kept,
				.lost_by[XT_LOST_OUTPUT_FAILED] = trace->cursor.not_written,
				.dropped_calls = region->dropped_calls};

	for (int reason = 1; reason < XT_LOSS_COUNT; reason++)
		counts.lost += counts.lost_by[reason] += region->lost[reason];
	counts.launched = xt_region_launched(region);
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
	xt_trace_encode(trace, &(struct xt_trace_event){.phase = XT_PHASE_METADATA,
							.name = XT_PLAIN("xputrace_summary"),
							.pid = (uint32_t)trace->region->pid,
							.values = trace->values.items,
							.values_end = at});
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

static void count_file_as_lost(struct xt_trace *trace)
{
	trace->region->file_failed = true;
	trace->cursor = (struct xt_cursor){.not_kept = trace->cursor.not_kept,
					   .not_written = trace->cursor.not_written + trace->cursor.in_file};
	xt_trace_commit(trace);
}

/* Only at the end, since a program that removes the folder may be about to make it anew. */
static void find_again(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	char path[PATH_MAX];

	if (xt_file_find_new_name(&trace->file, path)) {
		xt_say("%s was moved while the program ran", region->path);
	} else {
		int error = xt_file_restore(&trace->file, trace->cursor.file_size, path);

		if (error) {
			xt_say("%s was removed while the program ran, and cannot be written again: %s",
			       region->path, xt_file_error(error));
			count_file_as_lost(trace);
			return;
		}
		xt_say("%s was removed while the program ran, and has been written again", region->path);
	}
	snprintf(region->path, sizeof region->path, "%s", path);
	region->file_device = trace->file.device;
	region->file_inode = trace->file.inode;
}

/* The summary is left out of file_size, so that it can be taken back. A file that has filled its disk may
 * still have room for it; a pipe that has failed may be in the middle of an event. */
void xt_trace_close(struct xt_trace *trace, const char *ending)
{
	struct xt_region *region = trace->region;

	if (trace->summarizer)
		xt_summary_update(trace, true);
	xt_trace_flush(trace);
	if (trace->file.is_regular && !xt_file_is_at_path(&trace->file))
		find_again(trace);

	struct counts counts = count_commands(trace);

	if (trace->cursor.file_size && (trace->file.is_regular || !region->file_failed)) {
		add_summary(trace, &counts, ending);
		trace->text_end = xt_format_end(&trace->format, trace->text_end);
		if (xt_trace_write_closing(trace))
			region->file_failed = true;
	}
	if (trace->file.was_emptied) {
		xt_say("%s was emptied or cut short while the program ran, and will not open", region->path);
		count_file_as_lost(trace);
		counts = count_commands(trace);
	}
	region->is_closed = true;
	say_counts(region, &counts);
}

void xt_trace_reopen(struct xt_trace *trace)
{
	if (!trace->file.is_regular || xt_file_cut(&trace->file, trace->cursor.file_size) ||
	    xt_trace_write_closing(trace))
		trace->region->file_failed = true;
	trace->summary.is_stale = true;
	trace->region->is_closed = false;
}
