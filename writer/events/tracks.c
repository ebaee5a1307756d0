#include "writer/events/tracks.h"

#include <stdio.h>

#include "common/grow.h"
#include "common/simulated.h"
#include "common/text.h"

enum { ORDERS_PER_TRACK = 100, NEAR_LANES = 16 };

struct lane {
	uint32_t tid;
	int64_t busy_until;
};

struct track {
	struct lane *lanes;
	size_t count, capacity;
	size_t turn; /* which of the further lanes is tried next */
};

struct stream {
	struct xt_handle handle;
	struct track tracks[XT_TRACK_COUNT];
	int64_t barrier_end; /* the stamp until which the tracer's last barrier held it up */
};

static const void *key_of(uint32_t number)
{
	return (const void *)((uintptr_t)number + 1);
}

bool xt_tracks_is_new(struct xt_trace *trace, uint32_t id)
{
	if (xt_handle_map_find(&trace->devices, key_of(id)))
		return false;

	struct xt_handle *seen = xt_handle_map_claim(&trace->devices, sizeof *seen);

	if (seen)
		xt_handle_map_publish(&trace->devices, seen, key_of(id));
	return true;
}

static struct xt_value *put_gpu(struct xt_value *at, const struct xt_gpu *gpu)
{
	at = xt_put_text(at, XT_PLAIN("family"),
			 xt_text_of_string(xt_families[gpu->family < XT_FAMILIES ? gpu->family : 0].name));
	at = xt_put(at, XT_PLAIN("tiles"), XT_VALUE_UNSIGNED, gpu->tiles);
	at = xt_put(at, XT_PLAIN("engines"), XT_VALUE_UNSIGNED, gpu->engines);
	at = xt_put(at, XT_PLAIN("engines_per_core"), XT_VALUE_UNSIGNED, gpu->engines_per_core);
	at = xt_put(at, XT_PLAIN("threads_per_engine"), XT_VALUE_UNSIGNED, gpu->threads_per_engine);
	at = xt_put(at, XT_PLAIN("clock_mhz"), XT_VALUE_UNSIGNED, gpu->clock_mhz);
	at = xt_put(at, XT_PLAIN("peaks"), XT_VALUE_OBJECT, 0);
	for (int peak = 0; peak < XT_PEAKS; peak++)
		if (gpu->peaks[peak] > 0)
			at = xt_put(at, xt_text_of_string(xt_peak_names[peak]), XT_VALUE_UNSIGNED,
				    (uint64_t)gpu->peaks[peak]);
	return xt_put_end(at, XT_VALUE_OBJECT);
}

static void describe_device(struct xt_trace *trace, const struct xt_device_label *device, uint32_t pid)
{
	bool is_tile = device->tile >= 0 && !device->is_sub_device;
	char name[sizeof *device + 64] = "", uuid[2 * sizeof device->uuid + 1] = "";

	xt_append(name, sizeof name, "GPU %d: %s", device->index, device->model);
	if (*device->pci)
		xt_append(name, sizeof name, ", %s", device->pci);
	if (is_tile)
		xt_append(name, sizeof name, ", tile %d", device->tile);
	xt_trace_name_track(trace, pid, 0, name, XT_FIRST_DEVICE_ORDER + device->index);

	for (size_t i = 0; i < sizeof device->uuid; i++)
		xt_append(uuid, sizeof uuid, "%02x", device->uuid[i]);
	struct xt_value *at =
		xt_put(trace->values.items, XT_PLAIN("device"), XT_VALUE_SIGNED, (uint64_t)device->index);
	at = xt_put_text(at, XT_PLAIN("model"), xt_text_of_string(device->model));
	at = xt_put_text(at, XT_PLAIN("pci"), xt_text_of_string(device->pci));
	at = xt_put(at, XT_PLAIN("tile"), is_tile ? XT_VALUE_SIGNED : XT_VALUE_NULL, (uint64_t)device->tile);
	at = xt_put_text(at, XT_PLAIN("uuid"), xt_text_of_string(uuid));
	if (device->selected_count)
		at = xt_put(at, XT_PLAIN("selected_devices"), XT_VALUE_SIGNED,
			    (uint64_t)device->selected_count);
	at = xt_put(at, XT_PLAIN("simulated"), XT_VALUE_BOOL, xt_model_is_simulated(device->model));
	xt_trace_add_metadata(trace, XT_PLAIN("xputrace_device"), pid, 0, put_gpu(at, &device->gpu));
}

uint32_t xt_tracks_device_pid(struct xt_trace *trace, xt_ref label)
{
	const struct xt_device_label *device = xt_region_at(trace->region, label);
	uint32_t pid = XT_FIRST_SYNTHETIC_ID + (uint32_t)device->index;

	if (xt_tracks_is_new(trace, pid))
		describe_device(trace, device, pid);
	return pid;
}

void xt_stream_describe(char *text, size_t size, const struct xt_work *work)
{
	snprintf(text, size, "%s%s%s %u", work->stream_flags & XT_STREAM_IN_ORDER ? "in-order " : "",
		 work->stream_flags & XT_STREAM_COPY_ENGINE ? "copy " : "",
		 work->stream_flags & XT_STREAM_IMMEDIATE ? "list" : "queue", work->stream);
}

static uint32_t open_lane(struct xt_trace *trace, uint32_t pid, const struct xt_work *work, int which,
			  size_t lane)
{
	const struct xt_device_label *device = xt_region_at(trace->region, work->device);
	uint32_t tid = XT_FIRST_SYNTHETIC_ID + trace->region->track_count++;
	uint64_t order =
		((uint64_t)work->stream * XT_TRACK_COUNT + (uint64_t)which) * ORDERS_PER_TRACK + lane;
	char name[128];

	xt_tracks_device_pid(trace, work->device);
	xt_stream_describe(name, sizeof name, work);
	if (which >= XT_TRACK_TILES || device->is_sub_device)
		xt_append(name, sizeof name, ", tile %d",
			  device->is_sub_device ? device->tile : which - XT_TRACK_TILES);
	if (which < XT_TRACK_WORK)
		xt_append(name, sizeof name, ", ranges %d", which - XT_TRACK_RANGES + 1);
	if (lane)
		xt_append(name, sizeof name, ", lane %zu", lane + 1);
	xt_trace_name_track(trace, pid, tid, name, (int32_t)(order % INT32_MAX));
	return tid;
}

static struct stream *find_stream(struct xt_trace *trace, uint32_t number)
{
	struct stream *stream = xt_handle_map_find(&trace->streams, key_of(number));

	if (stream)
		return stream;
	stream = xt_handle_map_claim(&trace->streams, sizeof *stream);
	if (!stream)
		return NULL;
	for (size_t i = 0; i < XT_COUNT(stream->tracks); i++)
		stream->tracks[i].count = 0;
	stream->barrier_end = 0;
	xt_handle_map_publish(&trace->streams, stream, key_of(number));
	return stream;
}

/* The topmost free lane, or the count of lanes. Beyond the first few they take turns, so the search stays
 * short. */
static size_t free_lane(struct track *track, int64_t start)
{
	size_t lane = 0;

	while (lane < track->count && lane < NEAR_LANES && track->lanes[lane].busy_until > start)
		lane++;
	if (lane < NEAR_LANES)
		return lane;
	for (size_t tries = 0; tries < NEAR_LANES && track->count > NEAR_LANES; tries++) {
		lane = NEAR_LANES + track->turn++ % (track->count - NEAR_LANES);
		if (track->lanes[lane].busy_until <= start)
			return lane;
	}
	return track->count;
}

void xt_tracks_place(struct xt_trace *trace, struct xt_trace_event *slice, const struct xt_work *work,
		     int which)
{
	const struct xt_device_label *device = xt_region_at(trace->region, work->device);
	struct stream *stream = find_stream(trace, work->stream);
	struct track *track = stream ? &stream->tracks[which] : NULL;
	/* Perfetto would draw an empty slice inside a longer one that starts with it. */
	int64_t busy_until = slice->end + (slice->end == slice->start);
	size_t lane = track ? free_lane(track, slice->start) : 0;

	slice->pid = XT_FIRST_SYNTHETIC_ID + (uint32_t)device->index;
	if (track && lane < track->count) {
		slice->tid = track->lanes[lane].tid;
		track->lanes[lane].busy_until = busy_until;
		return;
	}
	slice->tid = open_lane(trace, slice->pid, work, which, lane);
	if (track && XT_GROW(track->lanes, track->capacity, lane + 1))
		track->lanes[track->count++] = (struct lane){slice->tid, busy_until};
}

bool xt_tracks_was_held_up(struct xt_trace *trace, const struct xt_work_record *record)
{
	const struct xt_work *work = &record->work;
	struct stream *stream =
		work->stream_flags & XT_STREAM_IN_ORDER ? NULL : find_stream(trace, work->stream);

	if (!stream)
		return false;

	bool was_held_up =
		work->kind == XT_WORK_KERNEL && !record->wait_count && work->submitted < stream->barrier_end;

	stream->barrier_end = work->has_barrier_behind ? record->end : 0;
	return was_held_up;
}

void xt_tracks_forget_stream(struct xt_trace *trace, uint32_t stream)
{
	xt_handle_map_remove(&trace->streams, key_of(stream));
}
