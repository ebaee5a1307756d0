/* The part of a tally that takes counter events: sensors, sampled metrics and allocated memory. It finds how
 * long each value holds, and passes that on to the track's series, to the energy (energy.h) and to the
 * kernels and ranges (samples.h). */
#pragma once

#include "tools/analysis/tally/series.h"
#include "tools/analysis/tally/state.h"

/* What a track's name starts with, unless it is a sampled group's. */
#define XT_SENSOR_TRACKS "Sensor"
#define XT_CARD_TRACKS "Card sensor"
#define XT_ALLOCATED_TRACKS "Allocated"

/* A track's name is that of its events without the tile, this, and the name of its value. Its series has the
 * values of all devices, on the realtime clock. */
#define XT_TRACK_SEPARATOR ": "

void xt_tally_counter(struct xt_tally *tally, const struct xt_trace_event *event);

/* Also frees the memory. */
void xt_tally_finish_counters(struct xt_tally *tally);
