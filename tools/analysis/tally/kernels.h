/* The part of a tally that takes kernels: by name, by shape, and their metrics. */
#pragma once

#include "tools/analysis/tally/state.h"

void xt_tally_kernel(struct xt_tally *tally, const struct xt_trace_event *event);

/* Takes an xputrace_metric_group event. */
void xt_tally_metric_group(struct xt_tally *tally, const struct xt_trace_event *event);
