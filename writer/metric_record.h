/* The records of counters and stall samples, and what became of each kernel's metrics. */
#pragma once

#include <stdatomic.h>

#include "writer/record.h"

/* Why a kernel that was to be measured has no metrics. docs/metrics.md explains each. */
#define XT_METRIC_GAPS(X)                                                                                    \
	X(UNAVAILABLE, "unavailable")                                                                        \
	X(BUSY, "busy")                                                                                      \
	X(HANDED_OVER, "handed_over")                                                                        \
	X(UNSUPPORTED_LAUNCH, "unsupported_launch")                                                          \
	X(NO_QUERY, "no_query")                                                                              \
	X(SWITCHING_GROUP, "switching_group")                                                                \
	X(REPLAY_OVERLAP, "replay_overlap")                                                                  \
	X(OVERLAPPED, "overlapped")                                                                          \
	X(HELD_UP, "held_up")                                                                                \
	X(REPORT_LOST, "report_lost")                                                                        \
	X(DRIVER_ERROR, "driver_error")

enum xt_metric_outcome {
	XT_METRICS_NOT_ASKED,
	XT_METRICS_MEASURED,
	XT_METRICS_FILTERED,
#define XT_GAP_ENUMERATOR(name, text) XT_GAP_##name,
	XT_METRIC_GAPS(XT_GAP_ENUMERATOR)
#undef XT_GAP_ENUMERATOR
		XT_METRIC_OUTCOMES
};

/* As the `tile` of a kernel's or a sample's first value: it is no value, its name is that of the group, and
 * its `whole` refers to an xt_metric_legend. */
enum { XT_NAMES_GROUP = -2 };

/* In the arena, once for each device and group: what a reader needs to know of the values. */
struct xt_metric_legend {
	uint32_t count;
	uint32_t passes; /* the groups that the device needs, if this run collects only one of them; else 0 */
	struct xt_metric_meaning {
		xt_ref name, units, over_launches; /* terminated texts */
	} metrics[];
};

/* In the region. */
struct xt_metric_counts {
	uint64_t kernels[XT_METRIC_OUTCOMES];
	_Atomic uint64_t stream_gaps;
};

/* XT_RECORD_COUNTERS. Followed by `header.small` xt_metric_value, each for a track of its own. */
struct xt_counter_record {
	struct xt_record header;
	xt_ref device;
	xt_ref name;  /* terminated text */
	int64_t tile; /* -1 unless the device's tracks are shared with other tiles */
};

/* XT_RECORD_STALLS: the samples of one instruction since its last record. Followed by `header.small` counts.
 */
struct xt_stall_record {
	struct xt_record header;
	xt_ref device;
	int32_t tile;    /* as for counters */
	xt_ref kernel;   /* an xt_kernel_name; 0 if the address lies in no known kernel */
	uint32_t offset; /* into the kernel, or else the low bits of the address */
	xt_ref file;     /* an xt_kernel_name too; 0 without a line table */
	uint32_t line;
};
