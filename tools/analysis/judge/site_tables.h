#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* Adds `waits` and `peak_memory`, which rank the call sites by those. */
void xt_report_add_site_rankings(json_t *report, const struct xt_profile *profile);
