/* The differences between two reports, as the JSON document that `diff --json` prints. */
#pragma once

#include "tools/analysis/support/rows.h"

/* The names that a table takes for a comparison, which cannot judge those that share a row. */
enum { XT_COMPARED_NAME_LIMIT = 100000 };

struct xt_tolerance {
	double noise_percent;   /* a smaller change in device time is never more than noise */
	double failing_percent; /* negative if nothing fails */
	bool calls_can_fail, ignores_elapsed;
};

/* Its member "failures" has a sentence for each reason to fail. */
json_t *xt_compare(const json_t *before, const json_t *after, const struct xt_tolerance *tolerance);
