/* Has the device copy a borrowed event's timestamps aside, right before a step that erases them. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

bool xt_list_can_copy_timestamps(const struct xt_list *list);

/* Appends the copy of the timestamps of the step's event to the timer's slot, and then the timer's signal. */
bool xt_timestamp_copy_append(struct xt_list *list, const struct xt_step *step, struct xt_timer *copied);

/* Before `step`, which signals or resets `event`, runs at once on the list. Does nothing if no unfinished
 * command has borrowed the event, or if nothing can be done. */
void xt_timestamps_protect(struct xt_list *list, const struct xt_step *step, struct xt_event *event);
