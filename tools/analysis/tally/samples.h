/* Gives each interval of the sampled counters to the kernel, and to the range, whose work had the tile to
 * itself in it. Counters cannot tell the work within an interval apart, so any other interval goes to a row
 * for several or for none. Work and samples reach the trace in either order, so both are held back. */
#pragma once

#include "tools/analysis/tally/profile.h"

#define XT_SEVERAL_NAME "(several)"
#define XT_IDLE_NAME "(idle)"
#define XT_NO_RANGE_NAME "(no range)"

enum { XT_ALL_TILES = -1 };

/* The intervals of one kernel, kind of copy or range. */
struct xt_sampled {
	double work_ns; /* how long its work ran in them; a card's tiles count as one */
	/* Of xt_metric_totals, by name. Only intervals that the work fills have a weight. */
	struct xt_table metrics;
};

extern const struct xt_fields xt_sampled_fields;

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
	int64_t settled_until;
};

/* All zero is empty. */
struct xt_samples {
	struct xt_table streams; /* of xt_sample_stream */
	struct xt_held_work *work;
	size_t work_count, work_capacity, cell_count;
	int64_t forgotten_until; /* work that ended by then may be gone */
};

struct xt_tally;

/* Takes a kernel, copy or fill and its row in the profile. */
void xt_tally_sampled_work(struct xt_tally *tally, const struct xt_trace_event *work, const void *row);

/* Takes a counter event of the stream. It lasts until xt_sample_stream_end says. */
void xt_tally_sample(struct xt_tally *tally, struct xt_sample_stream *stream,
		     const struct xt_trace_event *sample);

/* Ends the stream's latest sample, unless it has an end. */
void xt_sample_stream_end(struct xt_sample_stream *stream, int64_t end);

/* Also frees the memory. */
void xt_tally_finish_samples(struct xt_tally *tally);
