/* Device time by the stack that submitted the work. A stack's key in the profile has a frame on each line,
 * outermost first. */
#pragma once

#include "tools/analysis/tally/profile.h"

/* The row of a call that has a call site. NULL if it has no stack, or without memory. */
struct xt_place_totals *xt_stack_of_call(struct xt_profile *profile, const struct xt_trace_event *call);

/* Whether the frame is as in "function (file.py:LINE)". */
bool xt_frame_is_python(struct xt_text frame);
