#include "writer/drain.h"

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

static bool drain_chunk(struct xt_trace *trace, struct xt_thread_slot *thread, uint32_t index, uint32_t end)
{
	struct xt_region *region = trace->region;
	const uint32_t *consumed = &region->chunks[index].consumed;
	const char *data = region->chunk_data[index];
	uint32_t offset = *consumed;

	if (offset >= end)
		return false;
	xt_trace_update_clock(trace);
	if (xt_window_is_on(region)) {
		xt_window_add(trace, thread, data + offset, end - offset);
		xt_trace_plan_store(trace, 0, consumed, offset = end);
	} else if (!thread->is_named && !thread->holds_device_records) {
		xt_trace_name_track(trace, (uint32_t)region->pid, thread->tid, thread->name, 0);
		xt_trace_commit(trace);
		thread->is_named = true;
	}
	while (offset < end) {
		const struct xt_record *record = (const struct xt_record *)(data + offset);
		bool needs_commit = xt_add_record(trace, thread, record);

		offset += 8u * record->words;
		if (record->type < XT_FUNCTION_COUNT && !needs_commit)
			offset = (uint32_t)(xt_add_repeated_calls(trace, thread, data + offset, data + end) -
					    data);
		xt_trace_plan_store(trace, 0, consumed, offset);
		if (needs_commit)
			xt_trace_commit(trace);
		xt_trace_flush_if_full(trace);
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
			 bool is_last)
{
	bool found = false;

	if (mark.chunk) {
		for (uint32_t index; (index = thread->first_chunk) != mark.chunk;
		     release_first_chunk(trace, thread))
			found |= drain_chunk(trace, thread, index, trace->region->chunks[index].committed);
		found |= drain_chunk(trace, thread, mark.chunk, mark.offset);
	}
	if (thread->fold.count &&
	    (is_last || mark.has_ended || (!found && xt_fold_is_over(trace, &thread->fold, xt_stamp())))) {
		xt_end_fold(trace, thread);
		xt_trace_commit(trace);
	}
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
bool xt_drain(struct xt_trace *trace, bool is_last)
{
	struct xt_region *region = trace->region;
	struct xt_thread_slot *harvester = NULL;
	struct mark harvested = {0};
	bool found = false;

	for (uint32_t i = 0, count = region->thread_count; i < count && !harvester; i++)
		if (region->threads[i].state >= XT_THREAD_LIVE && region->threads[i].holds_device_records)
			harvester = &region->threads[i];
	if (harvester)
		harvested = mark_of(region, harvester);
	for (uint32_t i = 0; i < region->thread_count; i++) {
		struct xt_thread_slot *thread = &region->threads[i];

		if (thread->state >= XT_THREAD_LIVE && !thread->holds_device_records)
			found |= drain_thread(trace, thread, mark_of(region, thread), is_last);
	}
	found |= harvester && drain_thread(trace, harvester, harvested, is_last);
	mark_gap(trace, is_last);
	if (is_last && xt_window_is_on(region))
		xt_window_write(trace);
	if (is_last)
		xt_ranges_finish(trace);
	return found;
}
