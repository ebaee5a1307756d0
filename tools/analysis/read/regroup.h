/* Puts each process's events behind its header. An export to the native format sorts a batch of events by
 * time, and in the first release a batch spans processes, with the metadata of them all first. A header in
 * that format also lacks its pid, which is that of the next event. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/read/event.h"

/* All zero to begin with. */
struct xt_regroup {
	struct xt_table owners; /* the number of the process that first named a pid */
	size_t process_count;
	struct xt_held_event *held;
	size_t count, capacity, bytes;
	size_t released_count, given_count;
	bool holds_timed;
	int64_t latest_start; /* of those */
};

/* Returns whether it has kept the event for later. */
bool xt_regroup_hold(struct xt_regroup *regroup, const struct xt_trace_event *event);

/* Lets go of all that is held. Returns whether there was anything. */
bool xt_regroup_release(struct xt_regroup *regroup);

/* Gives the next event that was let go of, if there is one. That comes before holding another. */
bool xt_regroup_give(struct xt_regroup *regroup, struct xt_read_event *read);

void xt_regroup_free(struct xt_regroup *regroup);
