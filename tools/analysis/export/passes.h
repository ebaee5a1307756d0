/* Joins runs of one program that each collected one metric group. */
#pragma once

#include "tools/analysis/export/export.h"

/* How many runs the devices in these traces need; 0 if no kernel has metrics. Else a negative errno after
 * saying why. */
int xt_passes_needed(const struct xt_plan *first);

/* Writes the first run's timeline as JSON, in which each kernel also has the metrics of its counterparts in
 * the other runs: the launches of the same rank, device, name and shape, in order. Refuses runs that differ
 * in those. Returns 0, or a negative errno after saying why. */
int xt_passes_join(const struct xt_plan *passes, size_t count, const struct xt_destination *to);
