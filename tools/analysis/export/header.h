/* A process's header in a merged trace. */
#pragma once

#include "tools/analysis/read/plan.h"

/* The earliest trace began at `since_base`. `is_corrected` tells that the host's clock was. The caller frees
 * the event, of which only the values count. */
struct xt_trace_event *xt_merged_header(const struct xt_plan *plan, const struct xt_origin *origin,
					int64_t since_base, bool is_excerpt, bool is_corrected);
