/* Makes one timeline of several traces: one process after another, each behind its header, on one time base,
 * and with no process, arrow or command id used twice. */
#pragma once

#include "tools/analysis/read/event.h"
#include "tools/analysis/read/plan.h"
#include "tools/analysis/support/rows.h"

/* Takes each event, with the members that it has no place for. Returns 0, or a negative errno, which stops
 * the merge. */
struct xt_sink {
	int (*add)(void *context, const struct xt_trace_event *event, const struct xt_value_list *others);
	void *context;
};

struct xt_merge_result {
	uint64_t event_count, timed_count;
	size_t process_count, message_count;
	int64_t clock_correction_ns; /* the largest */
	char *missing_ranks;         /* a number list or ""; the caller frees it */
	json_t *unfinished; /* the labels of the processes that did not end normally; the caller frees it */
	bool is_simulated;
};

/* Returns 0, or a negative errno after it or the sink has said why. `is_quiet` leaves out warnings. */
int xt_merge(const struct xt_plan *plan, struct xt_sink sink, bool is_quiet, struct xt_merge_result *result);

void xt_merge_result_free(struct xt_merge_result *result);
