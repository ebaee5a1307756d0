/* The tracks of the devices: a process for each device, and in it a track for each stream, with as many lanes
 * as its overlapping work needs. */
#pragma once

#include "writer/trace.h"

/* A stream's tracks, from top to bottom: one for each level of ranges, its work, and one for each tile. */
enum {
	XT_RANGE_TRACKS = 16,
	XT_TRACK_RANGES = 0,
	XT_TRACK_WORK = XT_RANGE_TRACKS,
	XT_TRACK_TILES,
	XT_TRACK_COUNT = XT_TRACK_TILES + XT_MAX_TILES,
};

/* Sets the pid and tid of a slice on one of the tracks of this work's stream, from its times. Tracks are
 * described in the trace on first use, which overwrites trace->values. */
void xt_tracks_place(struct xt_trace *trace, struct xt_trace_event *slice, const struct xt_work *work,
		     int which);

/* The process of a device, which is described in the same way. */
uint32_t xt_tracks_device_pid(struct xt_trace *trace, xt_ref label);

/* True only the first time for a device's pid, or for the tid of a track that belongs to no stream. */
bool xt_tracks_is_new(struct xt_trace *trace, uint32_t id);

void xt_tracks_forget_stream(struct xt_trace *trace, uint32_t stream);

/* What the tracks call a stream, such as "in-order list 3". */
void xt_stream_describe(char *text, size_t size, const struct xt_work *work);

/* Whether this is a kernel that waits for nothing, and was submitted in time to overlap the command before
 * it, but for a barrier of the tracer's. Is given each record of a stream once, in their order. */
bool xt_tracks_was_held_up(struct xt_trace *trace, const struct xt_work_record *record);
