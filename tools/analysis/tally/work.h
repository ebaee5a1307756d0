/* The part of a tally that takes device work: when each device was busy, and why it was not. */
#pragma once

#include "tools/analysis/tally/state.h"

/* Where a kernel, copy or fill counts. */
struct xt_work_rows {
	void *totals; /* its row in the table of kernels or of copies */
	struct xt_device_use *device;
	int32_t tile; /* XT_ALL_TILES unless it ran on a sub-device */
	int32_t stream;
};

/* The device that the event names, or NULL without memory. */
struct xt_device_use *xt_tally_device(struct xt_tally *tally, const struct xt_trace_event *event);

/* Finds or adds them, with `totals` in this table. False without memory. */
bool xt_tally_work_rows(struct xt_tally *tally, const struct xt_trace_event *event, struct xt_table *table,
			size_t record_size, struct xt_work_rows *rows);

/* What kernels, copies and fills have in common. */
void xt_tally_work(struct xt_tally *tally, const struct xt_trace_event *event,
		   const struct xt_work_rows *rows, const struct xt_value *id, enum xt_doing doing);

void xt_tally_copy(struct xt_tally *tally, const struct xt_trace_event *event);

/* `stream` is XT_NO_STREAM for a barrier, and for work whose chain of waits leaves its stream. */
void xt_tally_command_end(struct xt_tally *tally, const struct xt_value *id, int64_t end, int32_t stream);
