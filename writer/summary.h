/* With the summary format, events are added up instead of encoded, and the file is replaced now and then. */
#pragma once

#include "writer/trace.h"

/* Whether the file is out of date, and has been for long enough. */
bool xt_summary_is_due(const struct xt_trace *trace);

/* Brings a regular file up to date, and commits. A pipe takes only the update that `is_last`. After a
 * failure, which gets one message, the file stays as it was and a later update may succeed. */
void xt_summary_update(struct xt_trace *trace, bool is_last);

/* For a second writer, which has no tally: the file stays at its last update, and the commands since then are
 * counted as lost. */
void xt_summary_abandon(struct xt_trace *trace);
