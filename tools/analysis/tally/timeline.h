/* Puts one process's calls, ranges and device work in the order of their starts, in bounded memory, and hands
 * them to the sweep. The latest ones are held back, since each reaches the trace some time after its end. */
#pragma once

#include "tools/analysis/tally/rhythm.h"

/* The spans of each come nearly in order, so that most traces need no sorting. */
enum xt_lane_kind { XT_LANE_RANGES, XT_LANE_CALLS, XT_LANE_QUEUED, XT_LANE_WORK, XT_LANES };

struct xt_lane {
	struct xt_span *spans;
	size_t count, capacity;
	bool is_unordered;
};

/* All zero is empty. */
struct xt_timeline {
	struct xt_lane lanes[XT_LANES];
	struct xt_sweep sweep;
	struct xt_rhythm rhythm;
	struct xt_table sources; /* the texts of source lines */
	struct xt_table device_handles;
	/* Where recording began late, and where a pause began that has not ended; else 0. The process is
	 * taken to last from one to the other, although a range or a counter may reach further. */
	int64_t recorded_from, recorded_until;
	bool lacks_memory;
};

void xt_timeline_add(struct xt_timeline *timeline, const struct xt_span *span);

/* Sets the elapsed time of a process whose devices are final, and frees the memory. Returns false if there
 * was too little of that. */
bool xt_timeline_finish(struct xt_timeline *timeline, struct xt_process *process);
