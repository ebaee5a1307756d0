/* The runs of a recording. Each run signals the same timers, so before the next one they are read, and reset
 * where that is needed: by the submitting thread if the last run is over, and else by a readback
 * (readbacks.h). Only the latest run has no readback, and its timers mean something only once every readback
 * before it is done. */
#pragma once

#include "collector/level_zero/replay/readbacks.h"
#include "collector/level_zero/timing/submit.h"

/* Submits a run. Returns a list of the tracer's own that must be submitted right before the recording's, or
 * NULL. Takes the device's lock. */
ze_command_list_handle_t xt_run_submit(const struct xt_destination *to, struct xt_recording *recording);

/* Undoes that for a call that failed, once its commands are settled. Takes the device's lock.
 */
void xt_runs_cancel(struct xt_recording *recording, uint64_t correlation);

/* Reads what has finished, before the list or graph is reset or destroyed: the timers of an in-order list
 * cannot be polled once its counter is gone. Accepts NULL. Takes the device's lock. */
void xt_runs_catch_up(struct xt_recording *recording);

/* After a graph is instantiated. The driver has tied each timer to the new copy, and would not see another
 * copy signal it; a reset undoes that. Takes the device's lock. */
void xt_runs_untie(struct xt_recording *recording);

/* Counts the unread commands and all later runs as lost. Accepts NULL. Takes the device's lock. */
void xt_runs_give_up(struct xt_recording *recording, enum xt_loss loss);

/* The rest are for callers that hold the device's lock. */

/* Reads all that has finished. Returns whether every command is settled. */
bool xt_runs_read(struct xt_recording *recording);

/* Whether the device is known to be done with the recording. */
bool xt_runs_have_ended(struct xt_recording *recording);

void xt_runs_free(struct xt_recording *recording, bool is_idle);
