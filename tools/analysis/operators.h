/* The PyTorch operators in torch.profiler's traces, to find the one that a thread was in at some time. */
#pragma once

#include "tools/analysis/origin.h"
#include "tools/analysis/table.h"

/* All zero is empty. */
struct xt_operators {
	struct xt_table threads;
	struct xt_table owners; /* by thread id: the thread, or NULL if several ranks have that id */
};

/* `totals` is what xt_operators_find returns for it. */
void xt_operators_add(struct xt_operators *operators, const struct xt_origin *origin,
		      const struct xt_read_event *slice, void *totals);

/* Once all are added. */
void xt_operators_index(struct xt_operators *operators);

/* The innermost operator around the start of the call, or NULL. */
void *xt_operators_find(const struct xt_operators *operators, const struct xt_origin *origin,
			const struct xt_read_event *call);

void xt_operators_free(struct xt_operators *operators);
