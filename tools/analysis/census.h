/* Which ranks of a job have a trace. */
#pragma once

#include "tools/analysis/origin.h"

struct xt_rank_range {
	int first, last;
};

/* All zero to begin with. */
struct xt_census {
	struct xt_rank_range *present;
	size_t count, capacity;
	int world_size;
	char *chosen_ranks, *merged_ranks; /* the --ranks of the run, and of a merge */
	bool leaves_ranks_out;             /* by those; known after xt_census_missing */
};

void xt_census_add(struct xt_census *census, const struct xt_origin *origin);

/* The ranks that should have a trace and have none, as in "1,4-7", or "". They are those of the job's size,
 * or else up to the highest seen, that each --ranks so far and `wanted` (if not NULL) include. The caller
 * frees it.
 */
char *xt_census_missing(struct xt_census *census, const char *wanted);

void xt_census_free(struct xt_census *census);

#define XT_MISSING_RANKS_CAUSE "a rank leaves none if it makes no Level Zero call or dies before its first"
