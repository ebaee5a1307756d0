#include "tools/analysis/tally/timeline.h"

#include "common/grow.h"
#include "common/inlining.h"
#include "tools/analysis/base/sort.h"

enum { HELD = XT_COVERAGE_HELD };

_Static_assert(XT_PLACE_KINDS == 3, "xt_timeline_add copies each place");

/* An outer range comes before an inner one that starts with it. */
static int by_start(const void *a, const void *b)
{
	const struct xt_span *x = a, *y = b;

	return XT_ORDER(x->start, y->start) ?: XT_ORDER(y->end, x->end);
}

static XT_ONE_PIECE XT_APART void sort_lanes(struct xt_timeline *timeline)
{
	for (struct xt_lane *lane = timeline->lanes; lane < timeline->lanes + XT_LANES; lane++) {
		if (lane->is_unordered)
			xt_sort(lane->spans, lane->count, sizeof *lane->spans, by_start);
		lane->is_unordered = false;
	}
}

static int64_t start_at(const struct xt_lane *lane, size_t index)
{
	return index < lane->count ? lane->spans[index].start : INT64_MAX;
}

/* Hands on all that starts no later than `time`. The lanes are sorted. */
static XT_ONE_PIECE XT_APART void release(struct xt_timeline *timeline, int64_t time)
{
	size_t taken[XT_LANES] = {0};
	int64_t starts[XT_LANES];

	for (int i = 0; i < XT_LANES; i++)
		starts[i] = start_at(&timeline->lanes[i], 0);
	for (;;) {
		int from = 0;

		for (int i = 1; i < XT_LANES; i++)
			from = starts[i] < starts[from] ? i : from;
		if (starts[from] > time)
			break;

		const struct xt_span *earliest = &timeline->lanes[from].spans[taken[from]];

		starts[from] = start_at(&timeline->lanes[from], ++taken[from]);
		xt_sweep_add(&timeline->sweep, earliest);
		if (earliest->doing <= XT_DOING_SPILLING_KERNEL)
			xt_rhythm_add_kernel(&timeline->rhythm, earliest);
	}
	for (int i = 0; i < XT_LANES; i++) {
		struct xt_lane *lane = &timeline->lanes[i];

		lane->count -= taken[i];
		if (taken[i])
			memmove(lane->spans, lane->spans + taken[i], lane->count * sizeof *lane->spans);
	}
}

/* Of each two neighbours the longer stays, and takes on the other's length. */
static void halve(struct xt_lane *lane)
{
	struct xt_span *spans = lane->spans;

	for (size_t i = 0; i + 1 < lane->count; i += 2) {
		int64_t first_ns = spans[i].end - spans[i].start,
			second_ns = spans[i + 1].end - spans[i + 1].start;
		struct xt_span joined = spans[i + (second_ns > first_ns)];

		if (second_ns > first_ns)
			joined.start = xt_max(joined.start - first_ns, spans[i].start);
		else
			joined.end = xt_max(joined.end, xt_min(joined.end + second_ns, spans[i + 1].end));
		spans[i / 2] = joined;
	}
	if (lane->count % 2)
		spans[lane->count / 2] = spans[lane->count - 1];
	lane->count -= lane->count / 2;
}

/* Time is never settled ahead of the device work that has come: a kernel may be running all through any
 * number of calls. Those lose detail instead. */
static XT_APART void make_room(struct xt_timeline *timeline, struct xt_lane *full)
{
	const struct xt_lane *work = &timeline->lanes[XT_LANE_WORK];

	sort_lanes(timeline);
	if (work->count)
		release(timeline, xt_min(full->spans[HELD].start, work->spans[work->count * 3 / 4].start));
	if (full->count > HELD + HELD / 2)
		halve(full);
}

static enum xt_lane_kind lane_of(enum xt_doing doing)
{
	if (doing < XT_DEVICE_DOINGS)
		return XT_LANE_WORK;
	if (doing == XT_DOING_QUEUED || doing == XT_DOING_AWAIT_HOST)
		return XT_LANE_QUEUED;
	return doing == XT_DOING_RANGE ? XT_LANE_RANGES : XT_LANE_CALLS;
}

void xt_timeline_add(struct xt_timeline *timeline, const struct xt_span *span)
{
	struct xt_lane *lane = &timeline->lanes[lane_of(span->doing)];

	if (lane->count == 2 * HELD)
		make_room(timeline, lane);
	if (!XT_GROW(lane->spans, lane->capacity, lane->count + 1)) {
		timeline->lacks_memory = true;
		return;
	}

	struct xt_span *last = &lane->spans[lane->count++];

	/* Member by member, since wider loads would wait for the stores that have just made the span. */
	*last = (struct xt_span){span->start,
				 span->end,
				 {span->places[0], span->places[1], span->places[2]},
				 span->doing,
				 span->device};
	lane->is_unordered |= last > lane->spans && by_start(last, last - 1) < 0;
}

bool xt_timeline_finish(struct xt_timeline *timeline, struct xt_process *process)
{
	sort_lanes(timeline);
	process->first = xt_max(process->first, timeline->recorded_from);
	xt_sweep_advance(&timeline->sweep, process->first);
	release(timeline, XT_VALUE_LIMIT);
	if (timeline->recorded_until)
		process->last = xt_min(process->last,
				       xt_max(timeline->recorded_until, xt_sweep_last_end(&timeline->sweep)));
	for (int i = 0; i < XT_LANES; i++)
		free(timeline->lanes[i].spans);

	bool is_whole = xt_sweep_finish(&timeline->sweep, process->first, process->last, &process->elapsed);

	xt_rhythm_find_steps(&timeline->rhythm, process);
	is_whole &= xt_elapsed_own_texts(&process->elapsed) && !timeline->rhythm.lacks_memory;
	xt_rhythm_free(&timeline->rhythm);
	xt_table_free(&timeline->sources, NULL);
	xt_table_free(&timeline->device_handles, NULL);
	return is_whole && !timeline->lacks_memory;
}
