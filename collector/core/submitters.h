/* The calls that are handing work to a device's compute engines while kernels are measured.
 *
 * A query's start, its kernel and its end are three submissions, and lists may share an engine. So one call
 * at a time submits, which keeps another thread's work from getting between them. */
#pragma once

#include "collector/core/command.h"

/* Before a call's first command goes to the driver, on a stream that may be counted. Other calls wait only
 * for one that `is_prompt`: the driver will not wait for the device in it. */
void xt_submitters_enter(struct xt_submission *submission, struct xt_stream *stream, bool is_prompt,
			 bool may_have_query);

/* For a submission that has `entered`, once its commands are in the device's `incoming`. */
void xt_submitters_leave(const struct xt_submission *submission, struct xt_stream *stream);

/* For the harvester: sets `submitting_since` of each stream whose work may run but has not been handed to it,
 * and calls `visit` with it. */
void xt_submitters_visit(struct xt_submitters *submitters, void (*visit)(struct xt_stream *));
