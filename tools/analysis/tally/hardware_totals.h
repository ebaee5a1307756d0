/* The records in which launches.c adds up counters, and stalls.c stall samples. */
#pragma once

#include "tools/analysis/tally/fields.h"

struct xt_counted {
	int64_t ns, count, query_ns; /* of the launches that have it */
	double total;
	double weighted_total; /* by each query's nanoseconds, of which a metric in percent is a share */
};

struct xt_launch_key {
	int64_t grid[3], block[3];
	int64_t gpu;           /* its key in the profile's `gpus`, or 0 if the trace describes none */
	int64_t is_sub_device; /* the launch is on one tile of a card */
};

struct xt_launch_totals {
	int64_t total_ns, count;
	int64_t measured, too_short;                     /* the second are among the first */
	int64_t simd, slm_bytes, spill_bytes, registers; /* the highest of each */
	struct xt_table counters;                        /* of xt_counted, by name */
};

/* Devices that differ only in where they are make one kind. */
struct xt_gpu_kind {
	struct xt_trace_event *description; /* a copy of the xputrace_device event of one */
};

struct xt_stall_totals {
	int64_t samples;
	int64_t place, line; /* the place is an offset, or the address of an unknown kernel's instruction */
	bool is_address;
	char reason[48];
	char *file; /* NULL without line tables */
};

struct xt_kernel_stalls {
	int64_t samples;
	struct xt_table places; /* of xt_stall_totals, by a text made of all but its samples */
};

extern const struct xt_fields xt_launch_fields, xt_gpu_kind_fields, xt_kernel_stall_fields;
