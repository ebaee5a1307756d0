/* Adds up the events of one process, in one pass and in bounded memory. They may come from a reader or from
 * the tracer, in the order that the tracer writes them or roughly so. */
#pragma once

#include "tools/analysis/tally/state.h"

/* `name_limit` is 0 for the default. */
void xt_tally_begin(struct xt_tally *tally, size_t name_limit);

/* Times are not negative and below XT_VALUE_LIMIT. The header may come at any point, but has to come. */
void xt_tally_event(struct xt_tally *tally, const struct xt_trace_event *event);

/* Adds the totals and the process to `sum`, and frees the rest. */
void xt_tally_end(struct xt_tally *tally, struct xt_profile *sum);
