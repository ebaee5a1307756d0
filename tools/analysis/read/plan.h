/* What has to be known before traces are merged or cut by time: each trace's origin, and a time base that
 * suits them all. */
#pragma once

#include "tools/analysis/support/cut.h"
#include "tools/analysis/support/inputs.h"

struct xt_source {
	const char *path;
	int64_t size;
	struct xt_origin origin; /* of its first process */
	int64_t start_ns;        /* when it began, on its clock; -1 if it has no timed event */
	int64_t shift_ns;
	size_t position;
};

struct xt_plan {
	struct xt_selection selection;
	struct xt_source *sources; /* in the order of rank */
	size_t count;
	int64_t base_ns, start_ns;
	bool moves_to_realtime, may_have_imports, is_one_named_trace;
};

/* Returns 0, or a negative errno after saying why. Either way the caller frees the plan. */
int xt_plan_make(struct xt_plan *plan, const struct xt_inputs *inputs, const struct xt_selection *selection);

/* What takes the times of one of the source's processes to the plan's base. */
static inline int64_t xt_plan_offset(const struct xt_plan *plan, const struct xt_source *source,
				     const struct xt_origin *origin)
{
	return xt_max(xt_sum(origin->base_ns - plan->base_ns, source->shift_ns), -XT_VALUE_LIMIT);
}

void xt_plan_free(struct xt_plan *plan);
