/* Which groups each kernel has had on a device. */
#pragma once

#include "collector/level_zero/metrics/machine.h"
#include "common/handle_map.h"

/* The launches of one name, or of one name and shape. It lasts as long as the process. */
struct xt_kernel_tally {
	struct xt_handle handle;
	struct xt_kernel_tally *next;    /* among the names of all devices */
	struct xt_kernel_tally *of_name; /* itself for a name */
	const struct xt_plan *plan;
	xt_ref name;
	bool is_wanted;
	uint64_t launches;
	atomic_bool is_due; /* a launch has taken its turn among several groups */
	struct {
		uint64_t queries;
		atomic_bool has_values;
	} groups[]; /* for each layout */
};

/* Changed under the meter's lock. */
struct xt_kernel_tallies {
	struct xt_handle_map names, shapes;
};

/* That of the launch's shape; or of its name, if there is one group or there are too many shapes. NULL
 * without memory. */
struct xt_kernel_tally *xt_kernel_tally_of(struct xt_kernel_tallies *tallies, const struct xt_plan *plan,
					   const struct xt_launch *launch);

/* At the end: warns of the groups that some kernels have had no values from. Takes no lock of a meter's. */
void xt_say_missing_groups(void);
