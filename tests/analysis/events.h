/* Events for the tests that feed a tally. */
#pragma once

#include "tools/analysis/base/values.h"

/* A slice of thread 1, or metadata if it has no category. */
static inline struct xt_trace_event event_of(const char *category, const char *name, int64_t start,
					     int64_t ns, const struct xt_value *values,
					     const struct xt_value *end)
{
	return (struct xt_trace_event){.phase = *category ? XT_PHASE_SLICE : XT_PHASE_METADATA,
				       .category = xt_text_of_string(category),
				       .name = xt_text_of_string(name),
				       .tid = 1,
				       .start = start,
				       .end = start + ns,
				       .values = values,
				       .values_end = end};
}
