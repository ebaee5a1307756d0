/* The part of a report that says where the elapsed time went, and what to do first. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* A report that holds the places of what it opens with. */
json_t *xt_report_begin(void);

/* Adds the breakdown, the findings and the verdict to a report that has its other tables. */
void xt_report_add_findings(json_t *report, const struct xt_profile *profile);
