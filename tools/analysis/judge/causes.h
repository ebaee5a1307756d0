/* Why a kernel's time changed between two runs. */
#pragma once

#include "tools/analysis/support/rows.h"

/* Gives each row of the comparison's kernels its member "because", and adds the table "metrics". */
void xt_diff_add_causes(json_t *diff, const json_t *before, const json_t *after, double noise_percent);
