/* A rescue has the device copy a borrowed event's timestamps aside, right before a command that erases them.
 */
#pragma once

#include "collector/level_zero/objects/lists.h"

/* Before `step`, which signals or resets `event`, is appended to the list; `recording` is NULL if it runs at
 * once. Does nothing if nothing is at stake or nothing can be done. */
void xt_rescue(struct xt_list *list, struct xt_recording *recording, const struct xt_step *step,
	       struct xt_event *event);
