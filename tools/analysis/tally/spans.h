/* The part of a tally that says what each event means for the process's elapsed time. */
#pragma once

#include "tools/analysis/tally/state.h"

/* Each `row` is the event's in its table, and may be NULL. */

void xt_tally_call_span(struct xt_tally *tally, const struct xt_trace_event *event,
			const struct xt_call_totals *row, const struct xt_place_totals *call_site,
			bool is_rebuild);

/* Takes a kernel, copy or fill whose submission has been tallied. */
void xt_tally_work_span(struct xt_tally *tally, const struct xt_trace_event *event, enum xt_doing doing,
			const void *row, const struct xt_place_totals *range, int32_t device);

enum xt_doing xt_copy_doing(const struct xt_trace_event *event);

/* Takes any other slice. */
void xt_tally_span(struct xt_tally *tally, const struct xt_trace_event *event, enum xt_doing doing,
		   const void *row);

/* An OpenCL copy or map may return only once it is done, and so once all the work before it is. */
bool xt_call_waits(const struct xt_trace_event *event, enum xt_call_kind kind);
