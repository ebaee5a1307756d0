#include "collector/core/overlaps.h"

#include <stdlib.h>

#include "common/stamp.h"

enum {
	PATIENCE = 100 * XT_MILLISECOND,    /* which leaves time to have a slice in the file within 250 ms */
	MOST_IDLE_NS = 50 * XT_MILLISECOND, /* in a query, whose times and shares it distorts */
	TOLERANCE_NS = 300,                 /* for the error of the clocks */
	COMMON_BITS = 31,                   /* of the device's ticks, which every metric clock can tell */
};

static double stamps_per_ns_of(const struct xt_command *command)
{
	return command->stream->device->clock.map.millisecond / XT_MILLISECOND;
}

static double spare_ns_of(const struct xt_held *held, const struct xt_query_times *times)
{
	return (double)times->length_ns -
	       (double)(held->ran.end - held->ran.start) / stamps_per_ns_of(held->command);
}

/* How long before its kernel the query began, by the clock of both. Negative if that is unknown. */
static double lead_ns_of(const struct xt_command *command, const struct xt_query_times *times)
{
	double ns_per_tick = command->stream->device->clock.ns_per_tick;
	uint64_t begin = (uint64_t)((double)times->begin_ns / ns_per_tick);
	uint64_t lead = (command->ticks[0].start - begin + 1) & ((UINT64_C(1) << COMMON_BITS) - 1);

	return times->begin_ns ? (double)lead * ns_per_tick : -1;
}

/* A query is longer than its kernel, by as long as the host took to submit the next part. Its own start says
 * how much of that lies before the kernel. If that start does not fit, all of it may lie on either side, and
 * the start still counts if it comes after the submission. */
static struct xt_span window_of(const struct xt_held *held, const struct xt_query_times *times)
{
	const struct xt_command *command = held->command;
	struct xt_span kernel = held->ran;
	double stamps_per_ns = stamps_per_ns_of(command), lead_ns = lead_ns_of(command, times);
	double spare_ns = spare_ns_of(held, times), before = lead_ns, after = spare_ns - lead_ns;

	if (command->tick_count > 1 || lead_ns < 0 || after < -TOLERANCE_NS) {
		bool is_possible =
			lead_ns >= 0 &&
			lead_ns * stamps_per_ns <= (double)(kernel.start - command->pending.work.submitted);

		before = (spare_ns > 0 ? spare_ns : 0) - TOLERANCE_NS;
		before = is_possible && lead_ns > before ? lead_ns : before;
		after = spare_ns;
	}
	after = (after > 0 ? after : 0) - TOLERANCE_NS;
	return (struct xt_span){kernel.start - (int64_t)(before * stamps_per_ns),
				kernel.end + (int64_t)(after * stamps_per_ns)};
}

static void raise_to(int64_t *bound, int64_t stamp)
{
	if (stamp > *bound)
		*bound = stamp;
}

void xt_overlaps_note_unfinished(const struct xt_command *command)
{
	int64_t now = xt_stamp();

	const struct xt_device_ops *ops = command->stream->device->ops;

	if (ops->is_waiting && ops->is_waiting(command))
		raise_to(&command->stream->held.rest_start, now);
}

/* Whether the stream has no older command that is still to be held. */
static bool is_oldest(const struct xt_command *command)
{
	const struct xt_command *first = command->stream->first;

	return !first ||
	       (command->entered != first->entered ? command->entered < first->entered
						   : command->pending.work.index < first->pending.work.index);
}

static void insert(struct xt_held_commands *list, struct xt_held *held)
{
	struct xt_held **link =
		list->first && list->last->ran.start <= held->ran.start ? &list->last->next : &list->first;

	while (*link && (*link)->ran.start <= held->ran.start)
		link = &(*link)->next;
	held->next = *link;
	*link = held;
	if (!held->next)
		list->last = held;
}

bool xt_overlaps_hold(struct xt_command *command, const struct xt_placing *placing)
{
	static struct xt_metric_value metrics[XT_MAX_METRIC_VALUES];
	struct xt_stream *stream = command->stream;
	struct xt_work *work = &command->pending.work;
	struct xt_query_times times;
	bool has_run = command->outcome == XT_TIMED || command->outcome == XT_LOST;
	bool is_placed = command->outcome == XT_TIMED && !placing->loss;
	size_t count = is_placed && stream->device->ops->evaluate
			       ? stream->device->ops->evaluate(command, metrics, &times)
			       : 0;
	struct xt_held *held = malloc(sizeof *held + count * sizeof *metrics);

	if (!held) {
		if (count)
			work->metric_outcome = XT_GAP_DRIVER_ERROR;
		return false;
	}
	*held = (struct xt_held){.command = command,
				 .placing = *placing,
				 .is_work = has_run && work->kind != XT_WORK_BARRIER,
				 .ran = is_placed ? placing->whole
					: has_run ? (struct xt_span){work->submitted, xt_stamp()}
						  : (struct xt_span){stream->last_start, stream->last_start},
				 .deadline = xt_clock_read(CLOCK_MONOTONIC) + PATIENCE,
				 .metric_count = count};
	held->window = count ? window_of(held, &times) : held->ran;
	held->is_held_up = count && spare_ns_of(held, &times) > MOST_IDLE_NS;
	memcpy(held->metrics, metrics, count * sizeof *metrics);
	insert(&stream->held, held);
	if (is_placed && is_oldest(command)) /* an engine starts its commands in order */
		raise_to(&stream->held.rest_start, held->ran.start);
	return true;
}

/* Of the stream's commands that have not been held yet. */
static int64_t earliest_unknown_start(const struct xt_stream *stream)
{
	const struct xt_command *first = stream->first;
	bool has_first = first && (first->pending.is_unfinished || first->outcome != XT_STREAM_END);
	int64_t start = has_first ? first->entered : stream->held.submitting_since ?: INT64_MAX;

	raise_to(&start, stream->held.rest_start);
	return start;
}

struct findings {
	bool comes_later, is_overlapped, is_unknown;
};

static void compare(const struct xt_held *held, const struct xt_device *device, struct findings *findings)
{
	const struct xt_stream *own = held->command->stream;

	for (const struct xt_stream *other = device->busy_streams; other; other = other->next_busy) {
		const struct xt_held *first = other->held.first;

		if (other == own || other->flags & XT_STREAM_COPY_ENGINE)
			continue;
		findings->comes_later |= first && (!first->is_work || first->ran.start < held->ran.start);
		if (findings->comes_later)
			return;
		findings->is_overlapped |= first && first->ran.start < held->window.end;
		findings->is_unknown |= earliest_unknown_start(other) < held->window.end;
	}
	for (size_t i = 0; held->metric_count && i < XT_PAST_STREAMS && device->past.ends[i].stream; i++)
		findings->is_overlapped |= device->past.ends[i].stream != own->number &&
					   device->past.ends[i].end > held->window.start;
}

/* Takes the place of the stream's own last end, or else of the earliest. */
static void remember(struct xt_past_work *past, uint32_t stream, int64_t end)
{
	struct xt_past_end *place = past->ends;

	for (struct xt_past_end *at = past->ends;
	     at < past->ends + XT_PAST_STREAMS && place->stream != stream; at++)
		if (at->stream == stream || at->end < place->end)
			place = at;
	if (end > place->end)
		*place = (struct xt_past_end){stream, end};
}

struct xt_held *xt_overlaps_release(struct xt_stream *stream, int64_t now)
{
	struct xt_held *held = stream->held.first;
	struct xt_device *own = stream->device;
	struct findings findings = {0};

	if (!held)
		return NULL;
	for (const struct xt_device *device = xt_devices_in_use(); held->is_work && device;
	     device = device->next)
		if (xt_devices_share_a_tile(device, own))
			compare(held, device, &findings);
	if (findings.comes_later || (findings.is_unknown && now < held->deadline))
		return NULL;
	findings.is_overlapped |= findings.is_unknown;
	if (held->metric_count && (findings.is_overlapped || held->is_held_up)) {
		held->command->pending.work.metric_outcome =
			findings.is_overlapped ? XT_GAP_OVERLAPPED : XT_GAP_HELD_UP;
		held->metric_count = 0;
	}
	if (held->is_work)
		remember(&own->past, stream->number, held->ran.end);
	stream->held.first = held->next;
	return held;
}
