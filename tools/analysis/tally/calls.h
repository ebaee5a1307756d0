/* The part of a tally that takes the host's calls. */
#pragma once

#include "tools/analysis/tally/state.h"

void xt_tally_call(struct xt_tally *tally, const struct xt_trace_event *event);

/* For any host slice. Returns whether it submitted device work, which then counts for `call_site` too. */
bool xt_tally_submission(struct xt_tally *tally, const struct xt_trace_event *event,
			 struct xt_place_totals *call_site);
