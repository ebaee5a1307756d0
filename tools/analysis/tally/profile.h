/* The totals of any number of processes. A tally (tally.h) gives those of one, and two profiles add up to
 * one. Nothing here needs more than libc or ends the process, so the tracer can use it too. */
#pragma once

#include "tools/analysis/base/origin.h"
#include "tools/analysis/tally/allocations.h"
#include "tools/analysis/tally/coverage.h"
#include "tools/analysis/tally/elapsed.h"
#include "tools/analysis/tally/fields.h"
#include "tools/analysis/tally/hardware_totals.h"

/* Names that a table takes by default. Further ones share the row XT_OTHER_NAME, so totals stay right. */
enum { XT_NAME_LIMIT = 10000 };
#define XT_OTHER_NAME "(other)"

/* All zero if unknown. */
struct xt_shape {
	int64_t grid[3], block[3];
};

struct xt_metric_totals {
	int64_t count;
	double total, min, max;
	double weighted_total, weight; /* by each run's nanoseconds */
	bool has_fraction;
};

/* What the trace says of a metric. Both are empty if it says nothing. */
struct xt_metric_rule {
	char units[32], over_launches[16];
};

struct xt_kernel_totals {
	struct xt_durations durations;
	struct xt_table shapes;                              /* of xt_durations, by xt_shape */
	struct xt_table metrics;                             /* of xt_metric_totals, by name */
	struct xt_table launches;                            /* of xt_launch_totals, by xt_launch_key */
	int64_t simd, slm_bytes, private_bytes, spill_bytes; /* the highest of each */
	int64_t registers;                                   /* likewise */
	bool has_aot_runs, has_jit_runs;
	bool is_collective; /* by its name */
};

/* The sampled intervals of one kernel, kind of copy or range. */
struct xt_sampled {
	double work_ns; /* how long its work ran in them; a card's tiles count as one */
	/* Of xt_metric_totals, by name. Only intervals that the work fills have a weight. */
	struct xt_table metrics;
};

struct xt_call_totals {
	struct xt_durations durations;
	int64_t failure_count;
	struct xt_table failures; /* of counts, by result */
	enum xt_call_kind kind;
	int64_t bytes; /* of an MPI function */
};

struct xt_copy_totals {
	struct xt_durations durations;
	int64_t bytes, sized_ns; /* of the copies whose size is known */
};

/* Of a range, a call site, a stack or a PyTorch operator. */
struct xt_place_totals {
	int64_t count, host_ns, command_count, device_ns;
	int64_t inclusive_device_ns; /* of a range */
	/* Of a call site: */
	int64_t wait_count, wait_ns, waits_after_launch;
	struct xt_site_memory memory;
};

/* Each level covers the times of those before it, so idle time goes to the first cause that explains it. */
enum xt_device_level { XT_BUSY, XT_DEPENDENCY, XT_QUEUED, XT_COMPILING, XT_DEVICE_LEVELS };

struct xt_device_use {
	int64_t index, kernel_count, kernel_ns;
	int64_t collective_count, collective_ns; /* kernels that also wait for other ranks */
	struct xt_trace_event *description;      /* a copy of its xputrace_device event, or NULL */
	int64_t gpu;                             /* its key in the profile's `gpus`, once that was needed */
	struct xt_coverage levels[XT_DEVICE_LEVELS];
	struct xt_coverage working; /* busy with anything but collectives */
	struct xt_activity activity;
};

struct xt_thread_calls {
	char last_call[96];
	int64_t last_call_start;
	bool is_in_call, has_just_launched;
};

struct xt_process {
	struct xt_origin origin;
	struct xt_trace_event *summary; /* a copy, or NULL if the trace has none */
	int64_t first,
		last; /* since the origin's base; `first` is the greater until there is a timed event */
	int64_t command_count, overhead_ns;
	int64_t launch_count, waits_after_launch; /* a launch is a call that submits kernels */
	int64_t most_compilations;                /* of one module */
	struct xt_elapsed elapsed;
	struct xt_table devices; /* of xt_device_use, in the order of their indices */
	struct xt_table threads; /* of xt_thread_calls, by an int64_t id */
	struct xt_table meters;  /* of xt_meter */
	struct xt_memory_use memory[XT_MEMORY_KINDS];

	/* Left to whoever reads a file: */
	const char *path;
	bool is_cut;
	bool is_from_summary;
	bool was_paused;
};

/* All zero is empty. The tables go by name. */
struct xt_profile {
	struct xt_table sources; /* of xt_place_totals, by "file:line" */
	size_t name_limit;       /* 0 for XT_NAME_LIMIT */
	struct xt_table kernels, calls, mpi, copies, ranges, call_sites, operators;
	struct xt_table metric_rules, notes;             /* of xt_metric_rule, and of nothing */
	struct xt_table tracks;                          /* of xt_series */
	struct xt_table sampled_kernels, sampled_ranges; /* of xt_sampled */
	struct xt_table gpus, stalls;     /* of xt_gpu_kind by a number, and of xt_kernel_stalls */
	struct xt_table stacks;           /* of xt_place_totals; see stacks.h */
	size_t stack_bytes;               /* in their keys */
	size_t shape_count, metric_count; /* in all kernels */
	struct xt_process **processes;
	size_t process_count, process_capacity;
	bool has_overflowed; /* some names or shapes share a row */
	bool is_folded;      /* so do the least of them, to keep a summary small */
	bool lacks_memory;   /* an allocation failed, so totals may be too low */
};

/* Every member above that a report reads is declared in profile.c. */
extern const struct xt_fields xt_profile_fields, xt_process_fields, xt_coverage_fields, xt_activity_fields;
extern const struct xt_fields xt_metric_fields;

/* These find or add a record. Each returns NULL without memory, and notes that in the profile. */

/* Takes any key, and has no limit. */
void *xt_profile_record(struct xt_profile *profile, struct xt_table *table, const void *key, size_t length,
			size_t record_size);

/* Once the table is full, new names get XT_OTHER_NAME's. */
void *xt_profile_row(struct xt_profile *profile, struct xt_table *table, struct xt_text name,
		     size_t record_size);

/* The key is up to XT_KEY_NUMBERS of int64_t. Once the table is full, new keys get the row of zeros. */
void *xt_profile_numbered_row(struct xt_profile *profile, struct xt_table *table, const void *key,
			      size_t length, size_t record_size);

struct xt_durations *xt_profile_shape(struct xt_profile *profile, struct xt_kernel_totals *kernel,
				      const struct xt_shape *shape);

/* A full table of stacks leaves the report's totals whole, so it is no overflow. */
struct xt_place_totals *xt_profile_stack(struct xt_profile *profile, struct xt_text key);

/* Of a table of metrics. All those tables share one limit. */
struct xt_metric_totals *xt_profile_metric(struct xt_profile *profile, struct xt_table *metrics,
					   struct xt_text name);

void xt_profile_add_metric(struct xt_profile *profile, struct xt_kernel_totals *kernel, struct xt_text name,
			   const struct xt_metric_totals *part);

void xt_profile_add_note(struct xt_profile *profile, struct xt_text text);

/* Moves all of `part` into `sum`, and leaves it empty. */
void xt_profile_add(struct xt_profile *sum, struct xt_profile *part);

/* Leaves it empty. */
void xt_profile_free(struct xt_profile *profile);

void xt_process_free(struct xt_process *process);

/* How long the process was traced. */
static inline int64_t xt_process_span(const struct xt_process *process)
{
	return xt_max(process->last - process->first, 0);
}

/* Another tool writes no summary, so its trace counts as whole unless the file is cut. */
static inline bool xt_process_ended_normally(const struct xt_process *process)
{
	return process->summary ? !XT_ARG(process->summary, "ending")
				: process->origin.is_imported && !process->is_cut;
}
