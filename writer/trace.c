#include "writer/trace.h"

#include <errno.h>

#include "common/message.h"
#include "common/stamp.h"

void xt_trace_make_stores(struct xt_trace *trace)
{
	xt_trace_commit(trace);
	atomic_signal_fence(memory_order_seq_cst);
	for (struct xt_store *store = trace->cursor.stores; store < trace->cursor.stores + 2; store++) {
		if (store->at)
			*(uint32_t *)((char *)trace->region + store->at) = store->value;
		store->at = 0;
	}
	xt_trace_commit(trace);
	atomic_signal_fence(memory_order_seq_cst);
}

void xt_trace_resume(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;

	trace->cursor = region->cursors[region->current_cursor];
	trace->text_end = region->text + trace->cursor.text_size;
	xt_trace_make_stores(trace);
}

int xt_trace_open_format(struct xt_trace *trace, uint32_t sequence)
{
	const struct xt_region *region = trace->region;

	if (xt_format_is_gzipped(region->path) && !(trace->gzip = xt_compressor_create()))
		return -ELIBACC;
	return xt_format_open(&trace->format, region->format, region->path, sequence);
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

/* A pipe gets a gzip file's ending only once, since it cannot be taken back. */
int xt_trace_write_text(struct xt_trace *trace, struct xt_cursor *cursor, bool is_last)
{
	const char *bytes = trace->region->text;
	size_t text_size = (size_t)(trace->text_end - bytes), size = text_size;
	size_t ending = trace->gzip && (is_last || trace->file.is_regular) ? XT_GZIP_ENDING : 0;

	trace->text_end = trace->region->text;
	if (!size && !is_last)
		return 0;

	int error = xt_format_pack(&trace->format, &bytes, &size);

	if (!error && trace->gzip)
		bytes = xt_compress_gzip_piece(trace->gzip, bytes, &size, !cursor->file_size, &cursor->gzip);
	if (error || !bytes)
		return -ENOMEM;

	struct xt_effort before = xt_effort_so_far();

	error = xt_file_write(&trace->file, cursor->file_size, bytes, size + ending, trace->pace.is_uncached);

	struct xt_effort after = xt_effort_so_far();

	xt_pace_note(&trace->pace, text_size, xt_effort_between(trace->effort_at_last_write, before),
		     xt_effort_between(before, after), XT_TEXT_BYTES / 4);
	trace->effort_at_last_write = after;
	cursor->file_size += size;
	return error;
}

void xt_trace_flush(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	struct xt_cursor *cursor = &trace->cursor, moved = *cursor;
	int error = region->file_failed ? 0 : xt_trace_write_text(trace, &moved, false);

	if (error) {
		region->file_failed = true;
		xt_warn("cannot write %s: %s; the trace ends here and the program goes on", region->path,
			xt_file_error(error));
		if (trace->file.is_regular)
			xt_trace_write_closing(trace);
	}
	if (region->file_failed) {
		cursor->not_written += cursor->in_text;
	} else {
		*cursor = moved;
		cursor->in_file += cursor->in_text;
	}
	cursor->in_text = 0;
	trace->text_end = region->text;
	xt_trace_commit(trace);
	xt_log_flush(trace->log);
}

int xt_trace_write_closing(struct xt_trace *trace)
{
	struct xt_cursor moved = trace->cursor;

	return xt_trace_write_text(trace, &moved, true);
}
