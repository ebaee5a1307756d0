/* The PyTorch operators in torch.profiler's traces, to find the one that a thread was in at some time. This
 * takes 32 bytes for each run of an operator. */
#pragma once

#include "tools/analysis/tally/profile.h"

/* All zero is empty. */
struct xt_operators {
	struct xt_profile totals; /* only its table of operators */
	struct xt_table arriving; /* threads of the process being added, by id */
	struct xt_table threads;  /* by rank and id */
	struct xt_table owners;   /* by thread id: the thread, or NULL if several ranks have that id */
};

/* Takes any event of another tool's process, and keeps the operators. */
void xt_operators_add(struct xt_operators *operators, const struct xt_trace_event *event);

/* Says whose they were, which a trace may tell only at its end. From here on they can be found. */
void xt_operators_end_process(struct xt_operators *operators, const struct xt_origin *origin);

/* The innermost operator around the start of the call, or NULL. */
struct xt_place_totals *xt_operators_find(struct xt_operators *operators, const struct xt_origin *origin,
					  const struct xt_trace_event *call);

void xt_operators_free(struct xt_operators *operators);
