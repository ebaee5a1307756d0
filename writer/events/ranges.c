#include "writer/events/ranges.h"

#include "common/grow.h"
#include "common/stamp.h"
#include "writer/events/calls.h"
#include "writer/events/tracks.h"

/* What a range covers on one stream. */
struct extent {
	struct xt_work place; /* any of its commands there */
	struct xt_span span;
};

/* Kept from its first command's submission until it has ended and all its commands, its children's too, are
 * in. */
struct xt_range {
	struct xt_handle handle;
	struct xt_range *parent, *older, **link;
	struct xt_text name;
	int64_t start;
	uint32_t tid, depth, children;
	bool has_ended, is_source;
	uint64_t expected, seen;
	struct extent *extents;
	size_t extent_count, extent_capacity;
};

struct xt_range *xt_range_find(struct xt_trace *trace, uint64_t id)
{
	return xt_handle_map_find(&trace->ranges, (void *)id);
}

/* A runtime that batches its commands submits those of other places too. */
struct xt_value *xt_put_range(struct xt_value *at, const struct xt_range *range, const struct xt_work *work)
{
	if (range->is_source && work->appended >= range->start)
		at = xt_put_text(at, XT_PLAIN("source"), range->name);
	while (range && range->is_source)
		range = range->parent;
	return range ? xt_put_text(at, XT_PLAIN("range"), range->name) : at;
}

static void add_thread_slice(struct xt_trace *trace, enum xt_phase phase, uint32_t tid, struct xt_text name,
			     struct xt_span stamps)
{
	struct xt_trace_event event = xt_thread_slice(trace, tid, XT_PLAIN("user_annotation"), name, stamps);

	event.phase = phase;
	xt_trace_add(trace, &event);
}

static struct extent *find_extent(const struct xt_range *range, uint32_t stream)
{
	for (size_t i = range->extent_count; i--;)
		if (range->extents[i].place.stream == stream)
			return &range->extents[i];
	return NULL;
}

static void extend(struct xt_range *range, const struct xt_work *place, struct xt_span span)
{
	struct extent *known = find_extent(range, place->stream);

	if (known)
		known->span =
			(struct xt_span){span.start < known->span.start ? span.start : known->span.start,
					 span.end > known->span.end ? span.end : known->span.end};
	else if (XT_GROW(range->extents, range->extent_capacity, range->extent_count + 1))
		range->extents[range->extent_count++] = (struct extent){*place, span};
}

/* Each level has a track of its own: a range often starts with its child, and siblings may overlap. */
static void project(struct xt_trace *trace, const struct xt_range *range, const struct extent *extent)
{
	const struct xt_device_label *device = xt_region_at(trace->region, extent->place.device);
	struct xt_trace_event slice = {.phase = XT_PHASE_SLICE,
				       .category = XT_PLAIN("gpu_user_annotation"),
				       .name = range->name,
				       .start = extent->span.start,
				       .end = extent->span.end,
				       .values = trace->values.items};

	xt_tracks_place(trace, &slice, &extent->place, XT_TRACK_RANGES + (int)range->depth);
	slice.values_end = xt_put(
		xt_put(trace->values.items, XT_PLAIN("device"), XT_VALUE_UNSIGNED, (uint64_t)device->index),
		XT_PLAIN("stream"), XT_VALUE_UNSIGNED, extent->place.stream);
	xt_trace_add(trace, &slice);
}

static void finish_extent(struct xt_trace *trace, const struct xt_range *range, const struct extent *extent)
{
	if (range->depth < XT_RANGE_TRACKS && !range->is_source)
		project(trace, range, extent);
	if (range->parent)
		extend(range->parent, &extent->place, extent->span);
}

static void finish(struct xt_trace *trace, struct xt_range *range)
{
	for (size_t i = 0; i < range->extent_count; i++)
		finish_extent(trace, range, &range->extents[i]);
	if (range->parent) {
		range->parent->seen += range->seen;
		range->parent->children--;
	}
	*range->link = range->older;
	if (range->older)
		range->older->link = range->link;
	free((void *)range->name.bytes);
	xt_handle_map_remove(&trace->ranges, range->handle.key);
}

static void finish_if_complete(struct xt_trace *trace, struct xt_range *range)
{
	for (struct xt_range *parent;
	     range && range->has_ended && !range->children && range->seen >= range->expected;
	     range = parent) {
		parent = range->parent;
		finish(trace, range);
	}
}

static void open_range(struct xt_trace *trace, const struct xt_range_detail *detail, const char *name,
		       bool is_source)
{
	char *copy = strdup(name);
	struct xt_range *range = copy ? xt_handle_map_claim(&trace->ranges, sizeof *range) : NULL;

	if (!range) {
		free(copy);
		return;
	}
	range->parent = xt_range_find(trace, detail->parent);
	range->depth = range->parent ? range->parent->depth + !range->parent->is_source : 0;
	range->is_source = is_source;
	range->name = xt_text_of_string(name);
	range->name.bytes = copy;
	range->start = detail->end;
	range->tid = detail->tid;
	range->has_ended = false;
	range->seen = range->extent_count = range->children = 0;
	if (range->parent)
		range->parent->children++;
	range->older = trace->newest_range;
	range->link = &trace->newest_range;
	if (range->older)
		range->older->link = &range->older;
	trace->newest_range = range;
	xt_handle_map_publish(&trace->ranges, range, (void *)detail->id);
}

void xt_add_range(struct xt_trace *trace, const struct xt_thread_slot *thread, const struct xt_record *record)
{
	struct xt_range_detail detail = {.end = record->start + record->small};
	const char *name = (const char *)(record + 1);
	unsigned type = record->type & ~XT_RECORD_DETAILED;

	if (record->type & XT_RECORD_DETAILED) {
		memcpy(&detail, name, sizeof detail);
		name += sizeof detail;
	}
	if (!detail.tid)
		detail.tid = thread->tid;
	if (type == XT_RECORD_RANGE_OPEN || type == XT_RECORD_SOURCE_OPEN) {
		open_range(trace, &detail, name, type == XT_RECORD_SOURCE_OPEN);
		return;
	}
	if (type != XT_RECORD_SOURCE)
		add_thread_slice(trace, type == XT_RECORD_MARK ? XT_PHASE_INSTANT : XT_PHASE_SLICE,
				 (uint32_t)detail.tid, xt_text_of_string(name),
				 (struct xt_span){record->start, detail.end});

	struct xt_range *range = xt_range_find(trace, detail.id);

	if (range) {
		range->has_ended = true;
		range->expected = detail.commands;
		finish_if_complete(trace, range);
	}
}

void xt_range_add_work(struct xt_trace *trace, struct xt_range *range, const struct xt_work *work,
		       const struct xt_span *slice)
{
	if (slice)
		extend(range, work, *slice);
	range->seen++;
	finish_if_complete(trace, range);
}

/* Here and below, a child is newer than its parent, so it comes first. */
void xt_ranges_end_stream(struct xt_trace *trace, uint32_t stream)
{
	for (struct xt_range *range = trace->newest_range; range; range = range->older) {
		struct extent *extent = find_extent(range, stream);

		if (extent) {
			finish_extent(trace, range, extent);
			*extent = range->extents[--range->extent_count];
		}
	}
}

void xt_ranges_finish(struct xt_trace *trace)
{
	int64_t now = xt_stamp();

	xt_trace_update_clock(trace);
	for (struct xt_range *range; (range = trace->newest_range);) {
		/* The end of one that began before a gap may have been dropped. */
		if (!range->has_ended && !range->is_source && range->start >= trace->gaps_end)
			add_thread_slice(trace, XT_PHASE_SLICE, range->tid, range->name,
					 (struct xt_span){range->start, now});
		finish(trace, range);
		xt_trace_commit(trace);
		xt_trace_flush_if_full(trace);
	}
}

void xt_ranges_forget(struct xt_trace *trace)
{
	while (trace->newest_range) {
		trace->newest_range->extent_count = 0;
		finish(trace, trace->newest_range);
	}
}
