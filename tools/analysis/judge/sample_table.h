/* The table `samples`: the sampled counters of each kernel and range. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_report_add_samples(json_t *report, const struct xt_profile *profile);
