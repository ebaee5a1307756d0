/* Metric streamers. Reports are made when they are read, from the work that the tile has started. */
#include <stdlib.h>
#include <string.h>

#include "activity.h"
#include "code_map.h"
#include "engine.h"
#include "event.h"
#include "kernel_stream.h"
#include "metric.h"
#include "settings.h"

#define SHORTEST_PERIOD_NS 1000
#define IP_BITS 29

struct work {
	uint64_t start, end;
	union sim_counters counted;
	struct sim_code code; /* of a kernel; else empty */
};

/* One tile's part of a streamer. */
struct sim_stream {
	const struct sim_tile *tile;
	enum sim_source source;
	uint64_t period, capacity;
	uint64_t next;     /* when the oldest unread period began */
	uint64_t reported; /* the end of the last one that was read, which is earlier if some were dropped */
	bool has_dropped;
	struct work *work;
	size_t count, room;
};

struct sim_streamer {
	struct sim_object object;
	struct sim_device *device;
	struct sim_ref notification;
	struct sim_stream streams[SIM_MAX_TILES];
};

/* The buffer keeps the newest periods. Forgets the work that no report is left to count. */
static void catch_up(struct sim_stream *stream, uint64_t now)
{
	uint64_t due = now > stream->next ? (now - stream->next) / stream->period : 0;
	size_t kept = 0;

	if (due > stream->capacity) {
		stream->next += (due - stream->capacity) * stream->period;
		stream->has_dropped = true;
	}
	for (size_t i = 0; i < stream->count; i++) {
		if (stream->work[i].end >= stream->reported)
			stream->work[kept++] = stream->work[i];
	}
	stream->count = kept;
}

void sim_streams_note_work(const struct sim_tile *tile, uint64_t start, uint64_t end,
			   const union sim_counters *counted, uint32_t code)
{
	for (int source = 0; source < SIM_SOURCE_COUNT; source++) {
		struct sim_stream *stream = sim_unit_of(tile)->streams[source];

		if (!stream)
			continue;
		if (stream->count == stream->room) {
			catch_up(stream, start);
			stream->room = 2 * stream->count + 16;
			stream->work = sim_resize(stream->work, stream->room * sizeof(*stream->work));
		}
		stream->work[stream->count++] = (struct work){start, end, *counted, sim_code_find(code)};
	}
}

/* Rounds so that the parts of a total add up to it. */
static uint64_t done_by(const struct work *work, uint64_t total, uint64_t time)
{
	if (time <= work->start || time >= work->end)
		return time <= work->start ? 0 : total;
	return (uint64_t)((unsigned __int128)total * (time - work->start) / (work->end - work->start));
}

static void count_share(union sim_counters *sum, const struct work *work, uint64_t from, uint64_t to)
{
	for (size_t i = 0; i < SIM_COUNT(sum->all); i++)
		sum->all[i] +=
			done_by(work, work->counted.all[i], to) - done_by(work, work->counted.all[i], from);
}

/* A kernel spends each quarter of its time in the middle of that quarter of its code. */
static bool sample_stall(struct sim_report *report, const struct work *work, uint64_t time)
{
	if (!work->code.size || time < work->start || time >= work->end)
		return false;
	report->quarter = (uint32_t)done_by(work, 4, time);
	report->ip =
		(work->code.address + (2 * report->quarter + 1) * work->code.size / 8) / 8 % (1u << IP_BITS);
	return true;
}

/* Returns whether the next period gives a report; an idle tile gives no stall sample. The counters run on
 * while periods are dropped, so the report after those covers them too. */
static bool take_period(struct sim_stream *stream, struct sim_report *report)
{
	uint64_t from = stream->source == SIM_COUNTERS ? stream->reported : stream->next;
	uint64_t to = stream->reported = stream->next += stream->period;

	*report = sim_report_of(stream->tile, to, to);
	report->elapsed_ns = to - from;
	report->is_streamed = true;
	for (const struct work *work = stream->work; work < stream->work + stream->count; work++) {
		if (stream->source == SIM_COUNTERS && work->start < to && work->end >= from)
			count_share(&report->counted, work, from, to);
		else if (stream->source == SIM_STALLS && sample_stall(report, work, from))
			return true;
	}
	return stream->source == SIM_COUNTERS;
}

static ze_result_t read_stream(struct sim_stream *stream, size_t room, uint8_t *raw, uint32_t *count)
{
	uint64_t now = sim_now();
	struct sim_report report;

	/* Work that starts before `now` must be known. */
	sim_engine_catch_up();
	catch_up(stream, now);
	for (*count = 0; *count < room && stream->next + stream->period <= now;) {
		if (take_period(stream, &report))
			memcpy(raw + (*count)++ * sizeof(report), &report, sizeof(report));
	}
	bool has_dropped = stream->has_dropped;

	stream->has_dropped = false;
	return has_dropped ? ZE_RESULT_WARNING_DROPPED_DATA : ZE_RESULT_SUCCESS;
}

static void notify(const struct sim_streamer *streamer)
{
	struct sim_event *event = sim_ref_get(streamer->notification);

	if (event)
		sim_engine_set_signal(event->signal);
}

/* With several tiles, a warning ends the read before the header has that tile's count. */
ze_result_t zetMetricStreamerReadData(zet_metric_streamer_handle_t handle, uint32_t most_reports,
				      size_t *size, uint8_t *raw)
{
	SIM_ENTER();
	SIM_GET(streamer, streamer, handle);
	size_t header_size = sim_raw_header_size(streamer->device), tiles = streamer->device->tile_count;
	struct sim_raw_header header = {.magic = SIM_HEADER_MAGIC};
	ze_result_t result = ZE_RESULT_SUCCESS;

	if (*size == 0) {
		uint64_t capacity = streamer->streams[0].capacity;

		*size = header_size + tiles * (most_reports < capacity ? most_reports : capacity) *
					      sizeof(struct sim_report);
		return ZE_RESULT_SUCCESS;
	}
	if (!raw || *size < header_size)
		return sim_misuse("the buffer is null or has no room for its header");
	size_t room = (*size - header_size) / tiles / sizeof(struct sim_report);

	*size = header_size;
	for (uint32_t i = 0, count; i < tiles && result == ZE_RESULT_SUCCESS; i++) {
		result = read_stream(&streamer->streams[i], room, raw + *size, &count);
		if (result == ZE_RESULT_SUCCESS || tiles == 1)
			*size += (header.report_counts[i] = count) * sizeof(struct sim_report);
	}
	memcpy(raw, &header, header_size);
	notify(streamer);
	return result;
}

static ze_result_t check_available(const struct sim_metric_group *group, const struct sim_tile *tile)
{
	const struct sim_unit *unit = sim_unit_of(tile);
	enum sim_source source = group->type->source;

	if (unit->streams[source])
		return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
	if (source == SIM_COUNTERS && unit->query_pools)
		return ZE_RESULT_ERROR_NOT_AVAILABLE;
	if (!(group->type->sampling & SIM_TIME_BASED))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (unit->activated[source] != group->type)
		return ZE_RESULT_NOT_READY;
	if (!sim_kernel_opens_stream(source == SIM_STALLS))
		return ZE_RESULT_ERROR_UNKNOWN;
	return sim_activity_is_streamed_elsewhere(tile) ? ZE_RESULT_ERROR_UNKNOWN : ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricStreamerOpen(zet_context_handle_t context_handle, zet_device_handle_t device_handle,
				  zet_metric_group_handle_t group_handle, zet_metric_streamer_desc_t *desc,
				  ze_event_handle_t event_handle, zet_metric_streamer_handle_t *opened)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	SIM_GET(metric_group, group, group_handle);
	struct sim_ref notification = {0};

	if (event_handle) {
		SIM_GET(event, event, event_handle);
		notification = sim_ref_to(event);
	}
	if (group->device != device)
		return sim_misuse("metric group %p belongs to another device", (void *)group);
	for (uint32_t i = 0; i < device->tile_count; i++)
		SIM_TRY(check_available(group, device->tiles[i]));
	struct sim_streamer *streamer = SIM_NEW(streamer, context);
	uint64_t now = sim_now();

	if (desc->samplingPeriod < SHORTEST_PERIOD_NS)
		desc->samplingPeriod = SHORTEST_PERIOD_NS;
	streamer->device = device;
	streamer->notification = notification;
	for (uint32_t i = 0; i < device->tile_count; i++) {
		streamer->streams[i] = (struct sim_stream){
			.tile = device->tiles[i],
			.source = group->type->source,
			.period = desc->samplingPeriod,
			.capacity = (uint64_t)sim_settings.stream_reports ?: 2 * (uint64_t)desc->notifyEveryNReports ?: 2,
			.next = now,
			.reported = now,
		};
		sim_unit_of(device->tiles[i])->streams[group->type->source] = &streamer->streams[i];
		sim_activity_mark_streamed(device->tiles[i], true);
	}
	notify(streamer);
	*opened = (zet_metric_streamer_handle_t)streamer;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricStreamerClose(zet_metric_streamer_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(streamer, streamer, handle);
	for (uint32_t i = 0; i < streamer->device->tile_count; i++) {
		struct sim_stream *stream = &streamer->streams[i];

		sim_unit_of(stream->tile)->streams[stream->source] = NULL;
		sim_activity_mark_streamed(stream->tile, false);
		free(stream->work);
	}
	sim_object_destroy(&streamer->object);
	return ZE_RESULT_SUCCESS;
}
