/* Adds events to a profile. */
#pragma once

#include "tools/analysis/profile.h"

/* The event belongs to the profile's last process. */
void xt_tally(struct xt_profile *profile, const struct xt_read_event *event);

/* Takes the operators from an event of torch.profiler's. These come before any call to xt_tally. */
void xt_tally_operator(struct xt_profile *profile, const struct xt_origin *origin,
		       const struct xt_read_event *event);

/* The part of xt_tally that fills the tables of kernels. */
void xt_tally_kernel(struct xt_profile *profile, const struct xt_read_event *event);
