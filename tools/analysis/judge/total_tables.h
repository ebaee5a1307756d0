/* The report's tables that add up all processes. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_report_add_totals(json_t *report, const struct xt_profile *profile);
