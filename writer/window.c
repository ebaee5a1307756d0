#include "writer/window.h"

#include <stdlib.h>

#include "common/message.h"
#include "common/stamp.h"
#include "writer/chunks.h"
#include "writer/events/dispatch.h"
#include "writer/events/ranges.h"

enum { MOST_BYTES_FOR_TIME = 256 << 20, ROOM_FOR_METADATA = 16 << 10, PERIODS = 4096 };

/* Followed by records. */
struct segment {
	uint32_t size, tid; /* tid 0 for device records */
	char name[16];
};

struct block {
	xt_ref next;
	uint32_t used;
	uint32_t written; /* the records before this offset are in the trace or counted as not kept */
	int64_t last_added, last_call; /* stamps: of the copying, and of the latest call's start */
	char segments[XT_CHUNK_BYTES + sizeof(struct segment)];
};

/* How much text the records of each stretch of time come to. */
struct histogram {
	int64_t from, width;
	uint64_t bytes[PERIODS];
};

static struct block *block_at(struct xt_trace *trace, xt_ref ref)
{
	return ref ? xt_region_at(trace->region, ref) : NULL;
}

static bool has_room(const struct block *block, size_t size)
{
	return block && block->used + sizeof(struct segment) + size <= sizeof block->segments;
}

/* Returns what `used` is to become. */
static uint32_t put_segment(struct block *block, const struct segment *segment, const void *records)
{
	memcpy(mempcpy(block->segments + block->used, segment, sizeof *segment), records, segment->size);
	return block->used + (uint32_t)sizeof *segment + segment->size;
}

static int64_t start_of_time_to_keep(const struct xt_region *region)
{
	return region->window.end - (int64_t)((double)region->window.most_ns / region->clock.slope);
}

static void remove_oldest(struct xt_trace *trace)
{
	struct xt_window *window = &trace->region->window;
	xt_ref ref = window->oldest;
	struct block *block = block_at(trace, ref);

	xt_trace_plan_store(trace, 0, &window->oldest, block->next);
	xt_trace_plan_store(trace, 1, &window->newest, block->next ? window->newest : 0);
	xt_trace_make_stores(trace);
	block->next = window->spare;
	atomic_signal_fence(memory_order_seq_cst);
	window->spare = ref;
	window->block_count--;
}

static uint64_t range_id(const struct xt_record *record)
{
	return ((const struct xt_range_detail *)(record + 1))->id;
}

/* Each segment of this block is one record. */
static void forget_range(struct block *ranges, uint64_t id)
{
	for (char *at = ranges->segments, *end = at + ranges->used, *next; at < end; at = next) {
		next = at + sizeof(struct segment) + ((struct segment *)at)->size;
		if (range_id(xt_record_at(at + sizeof(struct segment))) == id) {
			memmove(at, next, (size_t)(end - next));
			ranges->used -= (uint32_t)(next - at);
			return;
		}
	}
}

/* Kept work may belong to a range that began long ago, and a range that an earlier writing left open has to
 * end. */
static void save_range(struct xt_trace *trace, struct segment segment, const struct xt_record *record)
{
	struct xt_window *window = &trace->region->window;
	unsigned type = record->type ^ XT_RECORD_DETAILED;
	bool ends = type == XT_RECORD_RANGE || type == XT_RECORD_SOURCE;

	if (!ends && type != XT_RECORD_RANGE_OPEN && type != XT_RECORD_SOURCE_OPEN)
		return;
	if (!window->ranges)
		window->ranges = xt_region_allocate(sizeof(struct block));

	struct block *ranges = block_at(trace, window->ranges);

	segment.size = 8u * record->words;
	if (ranges && ends && !xt_range_find(trace, range_id(record)))
		forget_range(ranges, range_id(record));
	else if (has_room(ranges, segment.size))
		ranges->used = put_segment(ranges, &segment, record);
}

/* A call that began before the cutoff may have been dropped, so the work that it submitted gets no arrow.
 */
static void drop_oldest(struct xt_trace *trace)
{
	struct xt_window *window = &trace->region->window;
	const struct block *block = block_at(trace, window->oldest);

	for (const char *at = block->segments; at < block->segments + block->used;) {
		const struct segment *segment = (const struct segment *)at;

		for (const char *end = (at += sizeof *segment) + segment->size; at < end;
		     at = xt_record_after(at)) {
			if (at < block->segments + block->written)
				continue;
			save_range(trace, *segment, xt_record_at(at));
			trace->cursor.not_kept += xt_record_at(at)->type == XT_RECORD_WORK;
		}
	}
	if (window->cutoff <= block->last_call)
		window->cutoff = block->last_call + 1;
	remove_oldest(trace);
}

static bool add_block(struct xt_trace *trace)
{
	struct xt_window *window = &trace->region->window;
	uint64_t most_bytes = window->most_bytes ? window->most_bytes : MOST_BYTES_FOR_TIME;

	while (window->most_ns && window->oldest &&
	       block_at(trace, window->oldest)->last_added < start_of_time_to_keep(trace->region))
		drop_oldest(trace);
	if (window->block_count >= most_bytes / sizeof(struct block)) {
		if (window->most_ns)
			xt_warn("the records of the time to keep do not fit into %d MiB, so less is kept",
				MOST_BYTES_FOR_TIME >> 20);
		drop_oldest(trace);
	}

	xt_ref ref = window->spare ?: xt_region_allocate(sizeof(struct block));

	if (!ref && window->oldest) {
		drop_oldest(trace);
		ref = window->spare;
	}
	if (!ref)
		return false;

	struct block *block = block_at(trace, ref);

	if (ref == window->spare)
		window->spare = block->next;
	atomic_signal_fence(memory_order_seq_cst);
	block->next = block->used = block->written = 0;
	block->last_call = 0;
	xt_trace_plan_store(trace, 0,
			    window->newest ? &block_at(trace, window->newest)->next : &window->oldest, ref);
	xt_trace_plan_store(trace, 1, &window->newest, ref);
	xt_trace_make_stores(trace);
	window->block_count++;
	return true;
}

void xt_window_add(struct xt_trace *trace, const struct xt_thread_slot *thread, const char *records,
		   size_t size)
{
	struct segment segment = {(uint32_t)size, thread->holds_device_records ? 0 : thread->tid, ""};
	struct block *block = block_at(trace, trace->region->window.newest);
	uint64_t commands = 0;
	int64_t last_call = 0;

	for (const char *at = records; at < records + size; at = xt_record_after(at)) {
		commands += xt_record_at(at)->type == XT_RECORD_WORK;
		if ((xt_record_at(at)->type & ~XT_RECORD_DETAILED) < XT_FUNCTION_COUNT &&
		    xt_record_at(at)->start > last_call)
			last_call = xt_record_at(at)->start;
	}
	if (!has_room(block, size) && !add_block(trace)) {
		trace->cursor.not_kept += commands;
		xt_warn("there is no memory for what is to be kept");
		trace->region->window.cutoff = xt_stamp();
		return;
	}
	block = block_at(trace, trace->region->window.newest);
	memcpy(segment.name, thread->name, sizeof segment.name);
	xt_trace_plan_store(trace, 1, &block->used, put_segment(block, &segment, records));
	block->last_added = xt_stamp();
	if (block->last_call < last_call)
		block->last_call = last_call;
}

/* A record is kept or not by the moment that it ended; INT64_MAX for one that only keeps the writer's books.
 */
static int64_t moment_of(const struct xt_record *record)
{
	if ((record->type & ~XT_RECORD_DETAILED) < XT_FUNCTION_COUNT)
		return xt_call_view(record).detail.end;
	switch (record->type) {
	case XT_RECORD_WORK:
		return ((const struct xt_work_record *)record)->end;
	case XT_RECORD_OVERHEAD:
		return ((const struct xt_overhead_record *)record)->end;
	case XT_RECORD_RUNTIME_CALL:
		return ((const struct xt_runtime_call_record *)record)->end;
	case XT_RECORD_POLLS:
		return record->start + ((const struct xt_polls_record *)record)->length;
	case XT_RECORD_RANGE:
		return record->start + record->small;
	case XT_RECORD_RANGE | XT_RECORD_DETAILED:
		return ((const struct xt_range_detail *)(record + 1))->end;
	case XT_RECORD_RANGE_OPEN | XT_RECORD_DETAILED:
	case XT_RECORD_SOURCE_OPEN | XT_RECORD_DETAILED:
	case XT_RECORD_SOURCE | XT_RECORD_DETAILED:
	case XT_RECORD_RANGE_LOSS:
	case XT_RECORD_POLLS_END:
	case XT_RECORD_STREAM_END:
		return INT64_MAX;
	default:
		return record->start;
	}
}

static void switch_thread(struct xt_trace *trace, struct xt_thread_slot *thread,
			  const struct segment *segment)
{
	const void *key = (const void *)(uintptr_t)segment->tid;

	if (!segment->tid || segment->tid == thread->tid)
		return;
	thread->tid = segment->tid;
	if (xt_handle_map_find(&trace->kept_threads, key))
		return;

	struct xt_handle *named = xt_handle_map_claim(&trace->kept_threads, sizeof *named);

	if (named)
		xt_handle_map_publish(&trace->kept_threads, named, key);
	xt_trace_name_track(trace, (uint32_t)trace->region->pid, segment->tid, segment->name, 0);
}

static void write_record(struct xt_trace *trace, struct xt_thread_slot *thread,
			 const struct xt_record *record)
{
	if (moment_of(record) >= trace->region->window.cutoff) {
		xt_add_record(trace, thread, record);
	} else if (record->type == XT_RECORD_WORK) {
		trace->cursor.not_kept++;
	} else if (record->type == (XT_RECORD_RANGE | XT_RECORD_DETAILED)) {
		/* It must not be taken for one that is still open. Only JSON can do without some of its text.
		 */
		char *before = trace->text_end;

		xt_add_record(trace, thread, record);
		if (!trace->format.protobuf)
			trace->text_end = before;
	}
}

static void measure_record(struct xt_trace *trial, struct xt_thread_slot *thread,
			   const struct xt_record *record, struct histogram *histogram)
{
	/* A stream's end writes its ranges, but only if some of its work is kept. */
	int64_t moment = record->type == XT_RECORD_STREAM_END ? record->start : moment_of(record);
	int64_t period = (moment - histogram->from) / histogram->width;

	xt_add_record(trial, thread, record);
	if (period >= 0)
		histogram->bytes[period < PERIODS ? period : PERIODS - 1] +=
			(uint64_t)(trial->text_end - trial->region->text);
	trial->text_end = trial->region->text;
}

/* With a histogram, the text is only measured. */
static void add_text(struct xt_trace *trace, struct xt_thread_slot *thread, const struct block *block,
		     struct histogram *histogram)
{
	for (const char *at = block->segments; at < block->segments + block->used;) {
		const struct segment *segment = (const struct segment *)at;
		const char *end = (at += sizeof *segment) + segment->size;

		switch_thread(trace, thread, segment);
		for (const char *next; at < end; at = next) {
			next = xt_record_after(at);
			if (at < block->segments + block->written)
				continue;
			if (histogram) {
				measure_record(trace, thread, xt_record_at(at), histogram);
				continue;
			}
			write_record(trace, thread, xt_record_at(at));
			xt_trace_plan_store(trace, 0, &block->written, (uint32_t)(next - block->segments));
			xt_trace_commit(trace);
			xt_trace_flush_if_full(trace);
		}
	}
	xt_worker_advance(&xt_writer_thread);
}

/* Moves the cutoff on until the text fits, within the stretch from the cutoff to `until`. Returns the end of
 * the period that did not fit, or 0 if all did. */
static int64_t fit_once(struct xt_trace *trace, int64_t until)
{
	struct xt_window *window = &trace->region->window;
	struct histogram histogram = {window->cutoff, (until - window->cutoff) / (PERIODS - 1) + 1, {0}};
	struct xt_thread_slot thread = {0};
	uint64_t size = ROOM_FOR_METADATA;
	int period = PERIODS;

	if (window->ranges)
		add_text(trace->trial, &thread, block_at(trace, window->ranges), &histogram);
	for (const struct block *block = block_at(trace, window->oldest); block;
	     block = block_at(trace, block->next))
		add_text(trace->trial, &thread, block, &histogram);
	xt_ranges_forget(trace->trial);
	while (period && size + histogram.bytes[period - 1] <= window->most_bytes)
		size += histogram.bytes[--period];
	if (!period)
		return 0;
	window->cutoff += (period - 1) * histogram.width;
	return window->cutoff + histogram.width;
}

/* JSON is several times the size of the records, by a factor that only writing it tells. A second round looks
 * closer, since a burst after a long quiet may fall into one period. */
static void cut_to_size(struct xt_trace *trace)
{
	struct xt_region *region = trace->region;
	uint32_t track_count = region->track_count;

	if (!trace->trial && !(trace->trial = calloc(1, sizeof *trace)))
		return;
	xt_trace_flush(trace);
	trace->trial->region = region;
	trace->trial->is_trial = true;
	trace->trial->text_end = region->text;
	if (!region->window.cutoff)
		region->window.cutoff = region->clock.knots[0].x;

	int64_t until = fit_once(trace, xt_stamp()), closer = until ? fit_once(trace, until) : 0;

	if (closer)
		region->window.cutoff = closer;
	region->track_count = track_count;
}

void xt_window_write(struct xt_trace *trace)
{
	struct xt_window *window = &trace->region->window;
	struct xt_thread_slot thread = {0};

	xt_trace_update_clock(trace);
	if (window->most_ns && window->cutoff < start_of_time_to_keep(trace->region))
		window->cutoff = start_of_time_to_keep(trace->region);
	if (window->most_bytes && !trace->format.protobuf)
		cut_to_size(trace);
	if (window->ranges) {
		struct block *ranges = block_at(trace, window->ranges);

		add_text(trace, &thread, ranges, NULL);
		xt_trace_plan_store(trace, 0, &ranges->written, 0);
		xt_trace_plan_store(trace, 1, &ranges->used, 0);
		xt_trace_make_stores(trace);
	}
	while (window->oldest) {
		add_text(trace, &thread, block_at(trace, window->oldest), NULL);
		remove_oldest(trace);
	}
}
