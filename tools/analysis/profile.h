/* The totals of one or more traces, gathered in one pass. */
#pragma once

#include "tools/analysis/allocations.h"
#include "tools/analysis/census.h"
#include "tools/analysis/coverage.h"
#include "tools/analysis/durations.h"
#include "tools/analysis/inputs.h"
#include "tools/analysis/operators.h"

/* Names that a table takes. Further ones share the row XT_OTHER_NAME, so totals stay right. */
enum { XT_NAME_LIMIT = 10000 };
#define XT_OTHER_NAME "(other)"

struct xt_kernel_shape {
	struct xt_durations durations;
	struct xt_kernel_totals *kernel;
	int64_t grid[3], block[3]; /* zero if unknown */
	struct xt_kernel_shape *next;
};

struct xt_metric_totals {
	int64_t count;
	double total, min, max;
};

struct xt_kernel_totals {
	struct xt_durations durations;
	struct xt_kernel_shape *shapes;
	struct xt_table metrics;
	int64_t simd, slm_bytes, private_bytes, spill_bytes; /* the highest of each */
};

struct xt_call_totals {
	struct xt_durations durations;
	int64_t failure_count;
	struct xt_table failures; /* of counts, by result */
	enum xt_allocation_kind allocation;
	bool runs_kernels, waits, compiles;
};

struct xt_copy_totals {
	struct xt_durations durations;
	int64_t bytes, sized_ns; /* of the copies whose size is known */
};

/* Of a range, a call site or a PyTorch operator. */
struct xt_place_totals {
	int64_t count, host_ns, command_count, device_ns;
	int64_t unfreed_bytes;
};

/* Each level covers the times of those before it, so idle time goes to the first cause that explains it. */
enum xt_device_level { XT_BUSY, XT_DEPENDENCY, XT_QUEUED, XT_COMPILING, XT_DEVICE_LEVELS };

struct xt_device_use {
	int64_t index, kernel_count, kernel_ns;
	json_t *description; /* the args of its xputrace_device event */
	struct xt_coverage levels[XT_DEVICE_LEVELS];
	struct xt_activity activity;
};

struct xt_thread_calls {
	const struct xt_call_totals *last_call;
	int64_t last_call_start;
	bool is_in_call, has_just_launched;
};

struct xt_process {
	struct xt_origin origin;
	const char *path;
	json_t *summary; /* NULL if the trace has none */
	bool has_header;
	int64_t first,
		last; /* since the origin's base; `first` is the greater until there is a timed event */
	int64_t command_count, overhead_ns;
	int64_t launch_count, waits_after_launch; /* a launch is a call that submits kernels */
	int64_t recompilation_count, recompilation_ns, most_compilations;
	struct xt_table devices, threads, modules;
	struct xt_coverage compiling;
	struct xt_allocations allocations;
};

/* All zero is empty. */
struct xt_profile {
	struct xt_table kernels, shapes, calls, copies, ranges, call_sites, operators, notes;
	size_t metric_count;
	struct xt_process **processes; /* in the order of rank, once all are read */
	size_t process_count, process_capacity;
	struct xt_census census;
	uint64_t event_count;
	size_t imported_count; /* other tools' traces beside ours, whose work is not counted */

	struct xt_operators operator_spans;
	struct xt_recent *recent;
	struct xt_bytes scratch;
	struct xt_members parts;
};

/* The record of a name in one of the profile's tables. Once that is full, new names get XT_OTHER_NAME's. */
void *xt_profile_row(struct xt_profile *profile, struct xt_table *table, struct xt_token name,
		     size_t record_size);
void *xt_profile_row_unless_full(struct xt_profile *profile, struct xt_table *table, struct xt_token name,
				 size_t record_size, bool is_full);

/* Returns 0, or a negative errno after saying why. */
int xt_profile_read(struct xt_profile *profile, const struct xt_inputs *inputs);

void xt_profile_free(struct xt_profile *profile);
