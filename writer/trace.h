/* A trace being written from a region: by the writer thread, or by the command after the program has died. */
#pragma once

#include "common/handle_map.h"
#include "common/trace_format.h"
#include "writer/events/decode.h"
#include "writer/events/repeats.h"
#include "writer/file.h"
#include "writer/formats/format.h"
#include "writer/log.h"
#include "writer/pace.h"
#include "writer/region.h"
#include "writer/summarizer.h"

/* See summary.h. */
struct xt_summary_state {
	int64_t began, due; /* on the monotonic clock */
	bool is_stale;
};

/* All zero but for `region` and `file` to begin with. */
struct xt_trace {
	struct xt_region *region;
	struct xt_file file;
	char *text_end;          /* of the buffered text in the region */
	struct xt_cursor cursor; /* ahead of the region's, until it is committed */
	struct xt_pace pace;
	struct xt_effort effort_at_last_write;
	uint32_t gap_track;
	int64_t gaps_end;
	struct xt_format format;
	const struct xt_summarizer *summarizer; /* NULL unless events are added up */
	struct xt_summary_state summary;
	struct xt_compressor *gzip; /* or NULL */
	struct xt_handle_map devices, streams, kernel_names, ranges, kept_threads;
	struct xt_range *newest_range;
	struct xt_repeats *repeats; /* NULL with a log, which needs all arguments decoded */
	struct xt_log *log;         /* or NULL */
	struct xt_trace *trial;     /* where the window's text is measured */
	bool is_trial, has_told_of_barriers;
	struct xt_values values;
};

/* Carries on where the region says that its last writer stopped. */
void xt_trace_resume(struct xt_trace *trace);

/* Sets up the format that the region names. `sequence` counts the writers of one file, from 1. Returns 0 or a
 * negative errno. */
int xt_trace_open_format(struct xt_trace *trace, uint32_t sequence);

static inline int64_t xt_trace_time(struct xt_trace *trace, int64_t stamp)
{
	return xt_clock_map_convert(&trace->region->clock, stamp);
}

/* Makes the clock good for every stamp taken so far. */
void xt_trace_update_clock(struct xt_trace *trace);

/* Makes text of the event, also in a summary. */
static inline void xt_trace_encode(struct xt_trace *trace, const struct xt_trace_event *event)
{
	bool is_first = trace->text_end == trace->region->text && !trace->cursor.file_size;

	trace->text_end = xt_format_encode(&trace->format, trace->text_end, event, is_first);
}

/* Keeps what the event, which is added next, will have in common with others. Accepts NULL for the place. */
static inline void xt_trace_keep_parts(struct xt_trace *trace, struct xt_repeat *repeat,
				       const struct xt_trace_event *event, bool with_opening)
{
	if (repeat && !trace->summarizer)
		xt_format_encode_parts(&trace->format, &repeat->parts, event, with_opening, trace->text_end);
}

static inline void xt_trace_add(struct xt_trace *trace, struct xt_trace_event *event)
{
	if (trace->summarizer) {
		trace->summarizer->add(event);
		trace->summary.is_stale = true;
	} else {
		xt_trace_encode(trace, event);
	}
}

/* The values are those from trace->values.items up to `values_end`. */
void xt_trace_add_metadata(struct xt_trace *trace, struct xt_text name, uint32_t pid, uint32_t tid,
			   const struct xt_value *values_end);

/* Names a process, with a `tid` of 0, or a thread, and places it among its siblings. */
void xt_trace_name_track(struct xt_trace *trace, uint32_t pid, uint32_t tid, const char *name, int32_t order);

/* Makes the text, the counts and the planned stores so far what a second writer would start from. */
static inline void xt_trace_commit(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	uint32_t next = !atomic_load_explicit(&region->current_cursor, memory_order_relaxed);

	region->cursors[next] = trace->cursor;
	region->cursors[next].text_size = (uint32_t)(trace->text_end - region->text);
	atomic_store_explicit(&region->current_cursor, next, memory_order_release);
}

/* Plans the first or second store of the cursor, to a field in the region that says which records are left.
 */
static inline void xt_trace_plan_store(struct xt_trace *trace, int which, const uint32_t *field,
				       uint32_t value)
{
	trace->cursor.stores[which] =
		(struct xt_store){(uint32_t)((const char *)field - (const char *)trace->region), value};
}

/* Commits, and makes the planned stores. Their fields may be reused afterwards. */
void xt_trace_make_stores(struct xt_trace *trace);

/* Writes the buffered text at `cursor`, and moves that past it. Returns 0 or a negative errno. */
int xt_trace_write_text(struct xt_trace *trace, struct xt_cursor *cursor, bool is_last);

/* Writes the buffered text and commits. After a failure, which gets one message, all text is dropped and its
 * work counted. */
void xt_trace_flush(struct xt_trace *trace);

static inline void xt_trace_flush_if_full(struct xt_trace *trace)
{
	if ((size_t)(trace->text_end - trace->region->text) >= XT_LEAST_BATCH + trace->pace.extra_bytes)
		xt_trace_flush(trace);
}

/* Writes the buffered text, which may be none, and what makes the file whole. They lie behind the cursor,
 * from where they can be taken back. Returns 0 or a negative errno. */
int xt_trace_write_closing(struct xt_trace *trace);
