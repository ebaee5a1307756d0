/* Metrics in the trace: on kernels' slices, as counter tracks, as stall samples and in the summary. */
#pragma once

#include "writer/trace.h"

/* Puts the values of one tile, or for -1 of the whole kernel, as the object `metrics`. */
struct xt_value *xt_put_metrics(struct xt_trace *trace, struct xt_value *at,
				const struct xt_metric_value *metrics, size_t count, int tile);

/* Describes the group of a measured kernel's values, unless the trace has done that for its device. */
void xt_add_metric_legend(struct xt_trace *trace, const struct xt_metric_value *metrics, uint32_t pid);

/* Puts what a kernel's slice says of its measuring, and counts that. */
struct xt_value *xt_put_metric_outcome(struct xt_trace *trace, struct xt_value *at,
				       const struct xt_work *work, const struct xt_metric_value *metrics);

void xt_add_counters(struct xt_trace *trace, const struct xt_counter_record *record);

void xt_add_stalls(struct xt_trace *trace, const struct xt_stall_record *record);

/* These add nothing for a run without metrics. */
struct xt_value *xt_put_metric_counts(struct xt_value *at, const struct xt_metric_counts *counts);
void xt_append_metric_counts(char *text, size_t size, const struct xt_metric_counts *counts);
