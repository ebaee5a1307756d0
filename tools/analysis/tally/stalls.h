/* Stall samples, added up for each kernel, instruction and reason. */
#pragma once

#include "tools/analysis/tally/profile.h"

/* Takes an event of the category gpu_stall. */
void xt_tally_stalls(struct xt_profile *profile, const struct xt_trace_event *event);
