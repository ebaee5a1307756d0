/* A trace being written from a region: by the writer thread, or by the command after the program has died. */
#pragma once

#include "common/handle_map.h"
#include "common/trace_format.h"
#include "writer/decode.h"
#include "writer/file.h"
#include "writer/format.h"
#include "writer/log.h"
#include "writer/region.h"

/* All zero but for `region`, `file` and `format` to begin with. */
struct xt_trace {
	struct xt_region *region;
	struct xt_file file;
	char *text_end; /* of the buffered text in the region */
	struct xt_format format;
	struct xt_handle_map devices, streams, kernel_names, ranges, kept_threads;
	struct xt_range *newest_range;
	struct xt_log *log;     /* or NULL */
	struct xt_trace *trial; /* where the window's text is measured */
	bool is_trial;
	struct xt_values values;
};

/* Carries on where the region says that its last writer stopped. */
void xt_trace_resume(struct xt_trace *trace);

static inline int64_t xt_trace_time(struct xt_trace *trace, int64_t stamp)
{
	return xt_clock_map_convert(&trace->region->clock, stamp);
}

/* Makes the clock good for every stamp taken so far. */
void xt_trace_update_clock(struct xt_trace *trace);

static inline void xt_trace_add(struct xt_trace *trace, const struct xt_trace_event *event)
{
	bool is_first = trace->text_end == trace->region->text && !trace->region->file_size;

	trace->text_end = xt_format_encode(&trace->format, trace->text_end, event, is_first);
}

/* The values are those from trace->values.items up to `values_end`. */
void xt_trace_add_metadata(struct xt_trace *trace, struct xt_text name, uint32_t pid, uint32_t tid,
			   const struct xt_value *values_end);

/* Names a process, with a `tid` of 0, or a thread, and places it among its siblings. */
void xt_trace_name_track(struct xt_trace *trace, uint32_t pid, uint32_t tid, const char *name, int32_t order);

/* Notes that the text so far stands for the records up to this place in this chunk, which may be 0 for none.
 */
static inline void xt_trace_commit(struct xt_trace *trace, uint32_t chunk, uint32_t offset)
{
	struct xt_region *region = trace->region;
	uint32_t text_end = region->text_written + (uint32_t)(trace->text_end - region->text);
	struct xt_cursor cursor = {text_end, (uint16_t)chunk, (uint16_t)(offset / 8)};

	atomic_store_explicit(&region->cursor, cursor, memory_order_release);
}

/* Writes the buffered text. After a failure, which gets one message, all text is dropped and its work
 * counted. */
void xt_trace_flush(struct xt_trace *trace);

static inline void xt_trace_flush_if_full(struct xt_trace *trace)
{
	/* Large enough for a cheap write, and small enough to stay in the cache. */
	enum { BATCH_BYTES = 256 << 10 };

	if (trace->text_end - trace->region->text >= BATCH_BYTES)
		xt_trace_flush(trace);
}

/* Ends the file with the summary, and says on stderr where it is and what it holds. `ending` is NULL, or says
 * how the program ended without closing its trace. */
void xt_trace_close(struct xt_trace *trace, const char *ending);

/* Takes the summary back, for a process that turned out to go on. */
void xt_trace_reopen(struct xt_trace *trace);
