/* The runs of a recording. Each run signals the same timers, so before the next one they are read and reset:
 * by the submitting thread if the last run is over, and else by a save (saves.h). Only the latest run has no
 * save, and its timers mean something only once every save before it is done. */
#pragma once

#include "collector/level_zero/replay/readbacks.h"

struct xt_run {
	struct xt_recording *recording;
	struct xt_run *newer;
	struct xt_save *save;
	uint64_t number, correlation;
	uint32_t stream;            /* its number */
	uint64_t last_command;      /* its id, or 0 */
	size_t count, first_unread; /* of `commands`; the recording may have grown since */
	atomic_bool
		is_filled_in; /* until then, an empty place in `commands` does not mean a settled command */
	_Atomic(struct xt_command *)
		commands[]; /* for each step, until it is settled; filled in without the lock */
};

/* Makes way for another run, and returns it; NULL if it cannot be timed. *save is a list to submit right
 * before it, or NULL. `waits` are those that come before both. Takes the device's lock. */
struct xt_run *xt_run_begin(struct xt_recording *recording, uint64_t correlation, uint32_t stream,
			    const struct xt_waits *waits, ze_command_list_handle_t *save);

/* Once each of its commands is in its place. */
static inline void xt_run_publish(struct xt_run *run, uint64_t last_command)
{
	run->last_command = last_command;
	atomic_store_explicit(&run->is_filled_in, true, memory_order_release);
}

/* Undoes xt_run_begin for a submission that failed, once its commands are settled. Takes the device's lock.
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

/* Settles the commands of the runs whose saves are done. Returns whether no save is left. */
bool xt_runs_collect(struct xt_recording *recording);

/* Reads all that has finished. Returns whether every command is settled. */
bool xt_runs_read(struct xt_recording *recording);

/* Whether the device is known to be done with the recording. */
bool xt_runs_have_ended(struct xt_recording *recording);

void xt_runs_free(struct xt_recording *recording, bool is_idle);
