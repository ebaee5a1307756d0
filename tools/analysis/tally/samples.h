/* Gives each interval of the sampled counters to the kernel, and to the range, whose work had the tile to
 * itself in it. Counters cannot tell the work within an interval apart, so any other interval goes to a row
 * for several or for none. Work and samples reach the trace in either order, so both are held back. */
#pragma once

#include "tools/analysis/tally/profile.h"

#define XT_SEVERAL_NAME "(several)"
#define XT_IDLE_NAME "(idle)"
#define XT_UNRECORDED_NAME "(not recorded)"
#define XT_NO_RANGE_NAME "(no range)"

enum { XT_ALL_TILES = -1 };

/* One tile's samples. Each is its start, its end and a value for each metric, which is NAN if it has none. */
struct xt_sample_stream {
	uint32_t pid;
	int64_t tile;            /* XT_ALL_TILES unless tiles share the pid */
	struct xt_table metrics; /* of places in a sample, by name; those of its first sample */
	union xt_sample_cell {
		int64_t time;
		double value;
	} * cells;
	size_t cell_count, cell_capacity;
	int64_t settled_until, sample_count;
};

/* All zero is empty. */
struct xt_samples {
	struct xt_table streams; /* of xt_sample_stream */
	struct xt_held_work *work;
	size_t work_count, work_capacity, cell_count;
	int64_t forgotten_until; /* work that ended by then may be gone */
	bool was_paused;
	int64_t first_pause; /* from then on, any time without recorded work may have had other work */
};

/* Takes a kernel, copy or fill and its rows in the profile. `range` may be NULL. */
void xt_samples_add_work(struct xt_samples *samples, struct xt_profile *profile,
			 const struct xt_trace_event *work, const void *row,
			 const struct xt_place_totals *range, int32_t tile);

/* Only the first counts. */
static inline void xt_samples_note_pause(struct xt_samples *samples, int64_t start)
{
	if (!samples->was_paused)
		samples->first_pause = start;
	samples->was_paused = true;
}

/* A sample begins, gets its values, and ends. Only its first end counts. */
void xt_sample_begin(struct xt_samples *samples, struct xt_profile *profile, struct xt_sample_stream *stream,
		     int64_t start);
void xt_sample_set(struct xt_samples *samples, struct xt_profile *profile, struct xt_sample_stream *stream,
		   struct xt_text metric, double value);
void xt_sample_end(struct xt_sample_stream *stream, int64_t end);

/* Also frees the memory. */
void xt_samples_finish(struct xt_samples *samples, struct xt_profile *profile);
