/* How much of each meter's energy fell into each range. A range may reach the trace before the readings that
 * cover it, so ranges are held back. */
#pragma once

#include "tools/analysis/tally/profile.h"

/* All zero is empty. */
struct xt_metered_ranges {
	struct xt_metered_range *items;
	size_t count, capacity;
};

/* Takes a range and its row in the profile. `meters` are its process's. */
void xt_energy_add_range(struct xt_metered_ranges *held, struct xt_profile *profile,
			 const struct xt_table *meters, const struct xt_trace_event *range, const void *row);

/* Also finishes the meters, and frees the held ranges. */
void xt_energy_finish(struct xt_metered_ranges *held, struct xt_profile *profile,
		      const struct xt_table *meters);
