/* The tables `energy` and `range_energy`, from the power sensors. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_report_add_energy(json_t *report, const struct xt_profile *profile);
