/* Makes a profile's text smaller without changing its totals. */
#pragma once

#include "tools/analysis/summary/text.h"

/* In each table of the record whose text is longer than `most` bytes, keeps the rows that matter most and
 * fit, and adds up the rest in one. `scratch` is where rows are measured. */
void xt_summary_fold(struct xt_profile *profile, const struct xt_fields *fields, void *record, size_t most,
		     struct xt_summary_text scratch);
