/* The differences between two reports, as the JSON document that `diff --json` prints. */
#pragma once

#include "tools/analysis/rows.h"

struct xt_tolerance {
	double noise_percent;   /* a smaller change in device time is never more than noise */
	double failing_percent; /* negative if nothing fails */
	bool calls_can_fail;
};

/* Its member "failures" has a sentence for each reason to fail. */
json_t *xt_compare(const json_t *before, const json_t *after, const struct xt_tolerance *tolerance);
