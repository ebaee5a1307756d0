/* The report's table of metrics, each added up by its own rule. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* The kernels with most time come first. */
/* Unless all are wanted, a whole group's flags and graphics counters are left out. */
void xt_add_metric_rows(json_t *rows, const struct xt_profile *profile, bool wants_all);

/* What the trace says of a metric. Where it gives no rule, that goes by the name. */
struct xt_metric_rule xt_metric_rule_of(const struct xt_profile *profile, const char *name,
					bool has_fraction);
