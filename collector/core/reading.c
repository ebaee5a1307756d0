#include "collector/core/reading.h"

/* The harvester's cost as a multiple of a submitting thread's own. Two limits keep the choice steady. */
enum { HAND_OVER_BELOW = 3, TAKE_BACK_ABOVE = 4 };

enum { FEWEST_TELLING = 8, REMEMBERED_BATCHES = 8, MOST_GROWTH = 2 };

enum { PASSES_PER_TRIAL = 8 }; /* in which the harvester reads, so that its cost stays known */

void xt_reading_note(struct xt_reading *reading, enum xt_reader reader, int64_t time, int count)
{
	if (count < FEWEST_TELLING)
		return;

	if (reader == XT_READ_BY_SUBMITTER)
		atomic_store_explicit(&reading->submitter_has_read, true, memory_order_relaxed);

	double *cost = &reading->cost[reader], each = (double)time / count;

	/* The thread may have been preempted. */
	if (*cost > 0 && each > MOST_GROWTH * *cost)
		each = MOST_GROWTH * *cost;
	*cost = *cost > 0 ? *cost + (each - *cost) / REMEMBERED_BATCHES : each;

	bool is_left = reading->is_left_to_harvester;
	double limit = (is_left ? TAKE_BACK_ABOVE : HAND_OVER_BELOW) * reading->cost[XT_READ_BY_SUBMITTER];

	if (reader == XT_READ_BY_HARVESTER && is_left != (*cost < limit))
		reading->is_left_to_harvester = !is_left;
}

bool xt_reading_leaves_latest(struct xt_reading *reading)
{
	return atomic_exchange(&reading->submitter_has_read, false) && reading->passes++ % PASSES_PER_TRIAL;
}
