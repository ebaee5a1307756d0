/* The part of a tally that takes device work: when each device was busy, and why it was not. */
#pragma once

#include "tools/analysis/tally/state.h"

/* The device that the event names. This and the next return NULL without memory. */
struct xt_device_use *xt_tally_device(struct xt_tally *tally, const struct xt_trace_event *event);

/* What kernels, copies and fills have in common. */
struct xt_device_use *xt_tally_work(struct xt_tally *tally, const struct xt_trace_event *event,
				    const struct xt_value *id, bool is_collective);

void xt_tally_copy(struct xt_tally *tally, const struct xt_trace_event *event);

void xt_tally_command_end(struct xt_tally *tally, const struct xt_value *id, int64_t end);
