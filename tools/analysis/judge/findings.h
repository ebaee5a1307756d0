/* What a reader of the report should look at first. docs/analysis.md states each rule. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* The report already has its tables. */
void xt_report_add_findings(json_t *report, const struct xt_profile *profile);
