/* The finding that some ranks hold up the others. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

void xt_find_straggler(json_t *report, const struct xt_profile *profile);
