/* What happens to the collector's records when a step is submitted to the device. This comes before the
 * program's call is made, since another thread may act on the step's event before that call returns. */
#pragma once

#include "collector/core/call.h"
#include "collector/level_zero/replay/runs.h"

/* Where steps go. */
struct xt_destination {
	struct xt_call *call;
	struct xt_stream *stream; /* NULL on a device that is not traced */
	struct xt_sequence *sequence;
};

/* For an immediate list. Returns the command, which takes over the step's probe, or NULL if there is none. */
struct xt_command *xt_submit_step(const struct xt_destination *to, const struct xt_step *step);

/* Returns a list of the tracer's own that must be submitted right before the recording's, or NULL. */
ze_command_list_handle_t xt_submit_recording(const struct xt_destination *to, struct xt_recording *recording);

/* The call has failed, so none of its commands ran. */
void xt_submission_cancel(struct xt_call *call);

/* Counts commands that ran but have no record of their own. */
void xt_count_untracked(enum xt_loss loss);
