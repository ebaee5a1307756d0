/* Adds up the events of one process, in one pass and in bounded memory. They may come from a reader or from
 * the tracer, in the order that the tracer writes them or roughly so. */
#pragma once

#include "tools/analysis/tally/state.h"

/* The kinds of call whose parameters a tally reads, beyond the length of a wait list. For a summary the
 * tracer decodes no others. */
#define XT_TALLY_READS_PARAMETERS_OF                                                                         \
	(1u << XT_CALL_BUILD | 1u << XT_CALL_COPY | 1u << XT_CALL_ALLOCATE | 1u << XT_CALL_FREE)

/* `name_limit` is 0 for the default. */
void xt_tally_begin(struct xt_tally *tally, size_t name_limit);

/* Times are not negative and below XT_VALUE_LIMIT. The header may come at any point, but has to come. The
 * event is left as it was. */
void xt_tally_event(struct xt_tally *tally, struct xt_trace_event *event);

/* Adds the totals and the process to `sum`, and frees the rest. */
void xt_tally_end(struct xt_tally *tally, struct xt_profile *sum);

/* Visits the largest of the tally's arrays, which may be NULL. Ending it changes at most their order. */
void xt_tally_visit_lasting(const struct xt_tally *tally, void (*visit)(void *array));
