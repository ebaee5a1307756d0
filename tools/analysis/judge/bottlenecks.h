/* The report's `bottlenecks` table, and the findings that come of it. */
#pragma once

#include "common/metrics/gpu.h"
#include "tools/analysis/judge/finding.h"

/* For a report that has its kernels and devices. A given peak is 0 if there is none. */
void xt_report_add_bottlenecks(json_t *report, const struct xt_profile *profile,
			       const double given[XT_PEAKS]);

void xt_find_bottlenecks(json_t *report, struct xt_pace *pace);
