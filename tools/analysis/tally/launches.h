/* The counters that a verdict on a kernel is made from, added up for each shape and kind of GPU. A launch has
 * the counters of one group, so each counter has its own launches and their time. */
#pragma once

#include "tools/analysis/tally/profile.h"

/* Takes every launch, and keeps those of kernels that were to be measured. */
void xt_tally_launch(struct xt_profile *profile, struct xt_kernel_totals *kernel,
		     const struct xt_shape *shape, struct xt_device_use *device,
		     const struct xt_trace_event *event);
