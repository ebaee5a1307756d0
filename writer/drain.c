#include "writer/drain.h"

#include "common/inlining.h"
#include "common/stamp.h"
#include "writer/chunks.h"
#include "writer/events/calls.h"
#include "writer/events/dispatch.h"
#include "writer/events/ranges.h"
#include "writer/window.h"

/* How far a thread had got at some moment. */
struct mark {
	uint32_t chunk, offset;
	bool has_ended;
};

static struct mark mark_of(struct xt_region *region, const struct xt_thread_slot *thread)
{
	struct mark mark = {.has_ended = thread->state == XT_THREAD_ENDED};

	for (uint32_t next = thread->first_chunk; next; next = region->chunks[next].next)
		mark.chunk = next;
	mark.offset = region->chunks[mark.chunk].committed;
	return mark;
}

static XT_APART void write_runs(struct xt_trace *trace, struct xt_thread_slot *thread,
				enum xt_function_id next_function)
{
	_Alignas(8) char records[sizeof thread->fold.runs];
	const char *end = xt_fold_write(&thread->fold, next_function, records);

	xt_trace_make_stores(trace);
	if (xt_window_is_on(trace->region))
		xt_window_add(trace, thread, records, (size_t)(end - records));
	else
		for (const char *at = records; at < end; at = xt_record_after(at))
			xt_add_record(trace, thread, xt_record_at(at));
	xt_trace_plan_store(trace, 0, &thread->fold.run_count, 0);
	xt_trace_make_stores(trace);
}

static void end_fold(struct xt_trace *trace, struct xt_thread_slot *thread, enum xt_function_id next_function)
{
	if (thread->fold.run_count)
		write_runs(trace, thread, next_function);
	xt_fold_forget(&thread->fold);
}

/* Returns whether the thread's fold has taken the record, and otherwise ends that. A log has no line for a
 * poll that is about to be made again. */
static XT_APART bool fold(struct xt_trace *trace, struct xt_thread_slot *thread,
			  const struct xt_record *record)
{
	struct xt_fold *fold = &thread->fold;
	enum xt_function_id function = record->type == XT_RECORD_LIST_PART
					       ? record->small
					       : record->type & ~(XT_RECORD_DETAILED | XT_RECORD_ANNOUNCED);
	bool is_foldable = xt_is_foldable(record);

	if (record->type & XT_RECORD_ANNOUNCED && xt_fold_find(fold, function) < fold->run_count) {
		xt_fold_excuse_gap(fold);
		return true;
	}
	if (!is_foldable || xt_fold_is_over(fold, record->start, trace->region->clock.slope))
		end_fold(trace, thread, function);
	while (is_foldable && !xt_fold_add(fold, record, trace->region->clock.slope))
		write_runs(trace, thread, function);
	return is_foldable;
}

/* Takes the first of the records, and those that can go with it. Returns the end of them, and whether the
 * trace then needs a commit. */
static const char *take_records(struct xt_trace *trace, struct xt_thread_slot *thread, const char *at,
				const char *end, bool *needs_commit)
{
	const struct xt_record *record = xt_record_at(at);
	const char *next = xt_record_after(at);

	*needs_commit = true;
	if ((thread->fold.run_count || xt_is_foldable(record)) && fold(trace, thread, record))
		return next;
	if (xt_window_is_on(trace->region)) {
		while (next < end && !xt_is_foldable(xt_record_at(next)))
			next = xt_record_after(next);
		xt_window_add(trace, thread, at, (size_t)(next - at));
		return next;
	}
	*needs_commit = xt_add_record(trace, thread, record);
	return record->type < XT_FUNCTION_COUNT && !*needs_commit
		       ? xt_add_repeated_calls(trace, thread, next, end)
		       : next;
}

static bool drain_chunk(struct xt_trace *trace, struct xt_thread_slot *thread, uint32_t index, uint32_t end)
{
	struct xt_region *region = trace->region;
	const uint32_t *consumed = &region->chunks[index].consumed;
	const char *data = region->chunk_data[index], *at = data + *consumed;

	if (at >= data + end)
		return false;
	xt_trace_update_clock(trace);
	if (!xt_window_is_on(region) && !thread->is_named && !thread->holds_device_records) {
		xt_trace_name_track(trace, (uint32_t)region->pid, thread->tid, thread->name, 0);
		xt_trace_commit(trace);
		thread->is_named = true;
	}
	for (bool needs_commit; at < data + end; xt_trace_flush_if_full(trace)) {
		at = take_records(trace, thread, at, data + end, &needs_commit);
		xt_trace_plan_store(trace, 0, consumed, (uint32_t)(at - data));
		if (needs_commit)
			xt_trace_commit(trace);
	}
	xt_trace_make_stores(trace);
	xt_worker_advance(&xt_writer_thread);
	return true;
}

static void release_first_chunk(struct xt_trace *trace, struct xt_thread_slot *thread)
{
	uint32_t index = thread->first_chunk;

	thread->first_chunk = trace->region->chunks[index].next;
	xt_chunk_release(index);
}

static bool drain_thread(struct xt_trace *trace, struct xt_thread_slot *thread, struct mark mark,
			 bool ends_fold)
{
	bool found = false;

	if (mark.chunk) {
		for (uint32_t index; (index = thread->first_chunk) != mark.chunk;
		     release_first_chunk(trace, thread))
			found |= drain_chunk(trace, thread, index, trace->region->chunks[index].committed);
		found |= drain_chunk(trace, thread, mark.chunk, mark.offset);
	}
	if (thread->fold.run_count &&
	    (ends_fold || mark.has_ended ||
	     (!found && xt_fold_is_over(&thread->fold, xt_stamp(), trace->region->clock.slope))))
		end_fold(trace, thread, XT_FUNCTION_COUNT);
	if (mark.has_ended) {
		if (mark.chunk)
			release_first_chunk(trace, thread);
		thread->state = XT_THREAD_FREE;
	}
	return found;
}

/* A gap that goes on is shown in pieces, so that the file has it whenever the process dies. */
static void mark_gap(struct xt_trace *trace, bool is_last)
{
	enum { PIECE_NS = 100 * XT_MILLISECOND };
	struct xt_region *region = trace->region;
	int64_t start = region->gap.start;

	if (!start || (!is_last && (double)(xt_stamp() - start) * region->clock.slope < PIECE_NS))
		return;
	start = atomic_exchange(&region->gap.start, 0);

	int64_t end = region->gap.end;

	if (!trace->gap_track) {
		trace->gap_track = XT_FIRST_SYNTHETIC_ID + region->track_count++;
		xt_trace_name_track(trace, (uint32_t)region->pid, trace->gap_track, "xputrace: gaps", -1);
	}
	xt_trace_update_clock(trace);

	struct xt_trace_event event =
		xt_thread_slice(trace, trace->gap_track, XT_PLAIN("xputrace_gap"),
				XT_PLAIN("xputrace: records were dropped here"),
				(struct xt_span){start > trace->gaps_end ? start : trace->gaps_end, end});

	xt_trace_add(trace, &event);
	xt_trace_commit(trace);
	trace->gaps_end = end;
}

/* Device work goes only as far as it had got before the calls were drained, so that wherever the file is cut,
 * every arrow in it has its source. */
bool xt_drain(struct xt_trace *trace, bool is_awaited, bool is_last)
{
	struct xt_region *region = trace->region;
	struct xt_thread_slot *harvester = NULL;
	struct mark harvested = {0};
	bool found = false, writes_window = (is_awaited || is_last) && xt_window_is_on(region);

	for (uint32_t i = 0, count = region->thread_count; i < count && !harvester; i++)
		if (region->threads[i].state >= XT_THREAD_LIVE && region->threads[i].holds_device_records)
			harvester = &region->threads[i];
	if (harvester)
		harvested = mark_of(region, harvester);
	for (uint32_t i = 0; i < region->thread_count; i++) {
		struct xt_thread_slot *thread = &region->threads[i];

		if (thread->state >= XT_THREAD_LIVE && !thread->holds_device_records)
			found |= drain_thread(trace, thread, mark_of(region, thread),
					      is_last || writes_window);
	}
	found |= harvester && drain_thread(trace, harvester, harvested, is_last);
	mark_gap(trace, is_last);
	if (writes_window)
		xt_window_write(trace);
	if (is_last)
		xt_ranges_finish(trace);
	return found;
}
