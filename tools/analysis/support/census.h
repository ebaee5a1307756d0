/* Which ranks of a job have a trace. */
#pragma once

#include "tools/analysis/base/origin.h"

struct xt_rank_range {
	int first, last;
};

/* All zero to begin with. */
struct xt_census {
	struct xt_rank_range *present;
	size_t count, capacity;
	int world_size;
	char *chosen_ranks, *merged_ranks; /* the --ranks of the run, and of a merge */
	bool has_any;
	bool is_of_imports;    /* other tools' traces count only while there is none of ours */
	bool leaves_ranks_out; /* by a --ranks; known after xt_census_finish */
};

void xt_census_add(struct xt_census *census, const struct xt_origin *origin);

/* The ranks that should have a trace and have none, as in "1,4-7", or "". They are those of the job's size,
 * or else up to the highest seen, that each --ranks so far and `wanted` (if not NULL) include. None is missed
 * if one trace `is_named` and holds one rank that no merge chose. The caller frees the text, and this frees
 * the census. */
char *xt_census_finish(struct xt_census *census, const char *wanted, bool is_named);

#define XT_MISSING_RANKS_CAUSE "a rank leaves none if it makes no traced call or dies before its first"
