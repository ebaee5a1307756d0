/* When the selected ranges were open in each process of a trace, and what belongs to them. A range reaches
 * the trace only when it ends, and its calls and work in any order, so this reads the file several times. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/read/stretches.h"
#include "tools/analysis/support/cut.h"

enum { XT_RANGE_PASSES = 3 };

/* Of one process. All zero has none. */
struct xt_range_runs {
	struct xt_table threads;     /* of xt_stretches, by pid and tid */
	struct xt_stretches open;    /* on any thread */
	struct xt_stretches lasting; /* they are open, or work of theirs has not ended */
	struct xt_table calls;       /* pages that say where each correlation's call lay */
};

/* Fills `processes` with xt_range_runs, by the size_t count of headers before their events. Returns 0, or a
 * negative errno after saying why. */
int xt_range_runs_read(struct xt_table *processes, const char *path, struct xt_cut *cut);

/* Work belongs to the ranges as it does for their inclusive time. Other events have to overlap them. */
bool xt_range_runs_hold(const struct xt_range_runs *runs, const struct xt_trace_event *event);

/* Takes a struct xt_range_runs. */
void xt_range_runs_free(void *record);
