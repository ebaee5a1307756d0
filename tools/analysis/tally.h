/* Adds events to a profile. */
#pragma once

#include "tools/analysis/profile.h"

/* The event belongs to the profile's last process. */
void xt_tally(struct xt_profile *profile, const struct xt_read_event *event);
