/* The report's `stalls` table. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_add_stall_rows(json_t *rows, const struct xt_profile *profile);
