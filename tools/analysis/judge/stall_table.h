/* The report's `stalls` table. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* The hardware samples whatever runs. Of an excerpt, only the kernels that it has launches of get rows. */
void xt_add_stall_rows(json_t *rows, const struct xt_profile *profile, bool is_excerpt);
