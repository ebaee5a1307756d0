/* The rules that add findings, by what they look at. */
#pragma once

#include "tools/analysis/judge/finding.h"

/* Marks the runners that straggle, so it comes before all but the placement. */
void xt_find_straggler(json_t *report, struct xt_pace *pace);

/* Ranks that wait for each other. It comes second, replaces a straggler that it explains, and marks runners
 * too. */
void xt_find_communication_costs(json_t *report, struct xt_pace *pace);

/* What keeps the host from feeding its devices. */
void xt_find_host_costs(json_t *report, struct xt_pace *pace);

/* Device work that could be shorter, or hidden. */
void xt_find_device_costs(json_t *report, struct xt_pace *pace);

/* Devices that are shared or unused. It notes what sharing costs the runners, so it comes first. */
void xt_find_placement_costs(json_t *report, struct xt_pace *pace);
