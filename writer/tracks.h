/* The tracks of the devices: a process for each device, and in it a track for each stream, with as many lanes
 * as its overlapping work needs. */
#pragma once

#include "writer/trace.h"

/* Sets the pid and tid of a slice of this work, from its times. `tile` is -1 for the stream's own track.
 * Tracks are described in the trace on first use, which overwrites trace->values. */
void xt_tracks_place(struct xt_trace *trace, struct xt_trace_event *slice, const struct xt_work *work,
		     int tile);

void xt_tracks_forget_stream(struct xt_trace *trace, uint32_t stream);

/* What the tracks call a stream, such as "immediate list 3 (in-order)". */
void xt_stream_describe(char *text, size_t size, const struct xt_work *work);
