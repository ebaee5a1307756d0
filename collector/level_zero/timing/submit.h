/* What happens to the collector's records when a step is submitted to the device. This comes before the
 * program's call is made, since another thread may act on the step's event before that call returns. */
#pragma once

#include "collector/core/submission.h"
#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/step.h"

/* Where steps go. */
struct xt_destination {
	struct xt_call *call;
	struct xt_stream *stream; /* NULL on a device that is not traced */
	struct xt_sequence *sequence;
};

/* The run that a recorded step is submitted for. */
struct xt_replay {
	struct xt_run_place place; /* without a run if that cannot be timed */
	enum xt_loss loss;         /* why not */
	xt_read_fn *read;
	struct xt_pool *pool; /* these three are the recording's */
	uint64_t serial;
	struct xt_timer *end;
};

/* Returns the command, or NULL if there is none. Without `replay` the step runs once, and the command takes
 * over its probe. */
struct xt_ze_command *xt_submit_step(const struct xt_destination *to, const struct xt_step *step,
				     const struct xt_replay *replay);

/* The call has failed, so none of its commands ran. */
void xt_submission_cancel(struct xt_call *call);
