/* The part of a tally that takes the host's calls. */
#pragma once

#include "tools/analysis/tally/state.h"

void xt_tally_call(struct xt_tally *tally, const struct xt_trace_event *event);

/* In place of xt_tally_event, for a call without values, like one whose rows were `noted`. */
void xt_tally_call_again(struct xt_tally *tally, const void *noted, int64_t start, int64_t end);

void xt_tally_mpi_call(struct xt_tally *tally, const struct xt_trace_event *event);

/* A part of a call's long list of requests. */
void xt_tally_mpi_part(struct xt_tally *tally, const struct xt_trace_event *event);

/* Keeps the call if it is the latest of its thread. Returns the thread, or NULL without memory. */
struct xt_thread_calls *xt_tally_last_call(struct xt_profile *profile, struct xt_process *process,
					   const struct xt_trace_event *event);

/* For any host slice. Returns whether it submitted device work, which then counts for `call_site` too. */
bool xt_tally_submission(struct xt_tally *tally, const struct xt_trace_event *event,
			 struct xt_place_totals *call_site);
