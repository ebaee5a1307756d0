/* Makes the records of the device work that a call submits. */
#pragma once

#include "collector/core/call.h"

/* A new command in the call's submission, which takes over these waits. It is settled as yet, and needs an
 * outcome or a way to be read. Without memory it is counted as lost, and this gives NULL. */
struct xt_command *xt_submission_add(struct xt_call *call, struct xt_stream *stream,
				     const struct xt_work *work, struct xt_waits *waits, bool is_hidden);

/* The id that ties the call to its work, which it gets now if it has none. */
uint64_t xt_submission_correlation(struct xt_call *call);

/* Counts commands that ran but have no record of their own. */
void xt_count_untracked(enum xt_loss loss);
