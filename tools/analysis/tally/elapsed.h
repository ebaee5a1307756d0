/* Where one process's elapsed time went. Every nanosecond is in exactly one part. */
#pragma once

#include "tools/analysis/tally/fields.h"

/* A summary holds the parts and the costs by their places in these lists, so a new one goes last. */
enum xt_part {
	XT_PART_STARTUP,
	XT_PART_COMPILING,
	XT_PART_DEVICE,
	XT_PART_COPIES,
	XT_PART_COMMUNICATION,
	XT_PART_WAITING,
	XT_PART_HOST,
	XT_PART_TRACER,
	XT_PART_SHUTDOWN,
	XT_PART_UNRECORDED,
	XT_PART_COUNT
};

/* The shares of those parts that one kind of fix would shorten, and what each counts. */
enum xt_cost {
	XT_COST_KERNELS,
	XT_COST_SPILLS,
	XT_COST_TRANSFERS,       /* between pinned and device memory; counts its turns with kernels */
	XT_COST_PAGEABLE_COPIES, /* counts copies, as does the next */
	XT_COST_SMALL_COPIES,
	XT_COST_COMPILATION, /* counts builds, as does the next */
	XT_COST_RECOMPILATION,
	XT_COST_ALLOCATION, /* counts the times that memory is freed and allocated again between launches */
	XT_COST_HOST_WORK,  /* counts gaps, as does the next */
	XT_COST_LAUNCH_GAPS,
	XT_COST_QUEUEING,  /* the device is idle although work has been submitted */
	XT_COST_SETUP,     /* the program's own code before the first and after the last device work */
	XT_COST_MIGRATION, /* slow launches in a process with shared memory; counts them */
	XT_COSTS
};

enum xt_place_kind {
	XT_PLACE_NAME, /* of a kernel, copy or call */
	XT_PLACE_RANGE,
	XT_PLACE_SITE, /* a source line or a call site */
	XT_PLACE_KINDS
};

struct xt_cost_total {
	int64_t count;
	int64_t ns;                   /* in which no other device work went on */
	int64_t critical_ns;          /* of that, how much sooner the host could have gone on */
	char *places[XT_PLACE_KINDS]; /* those with most of it; NULL if none has a quarter */
};

/* A time without device work. Any text may be NULL. */
struct xt_gap {
	int64_t start, ns;
	enum xt_part part; /* that has most of it */
	char *call;        /* that the host was in for most of it */
	char *range, *site, *after, *before;
	char *from_site, *to_site; /* of the calls around the longest stretch in that */
};

enum { XT_LONGEST_GAPS = 5, XT_LISTED_STEPS = 32, XT_SMALL_COPY_BYTES = 64 << 10 };

struct xt_step_phase {
	int64_t count, ns;
	int64_t busy_ns; /* of the busiest device */
};

struct xt_steps {
	char *name; /* of the range or kernel that begins each; NULL if nothing repeats */
	bool is_range;
	struct xt_step_phase warm_up, steady;
	int64_t first_ns[XT_LISTED_STEPS];
};

/* All zero is empty. It owns its texts. */
struct xt_elapsed {
	int64_t parts[XT_PART_COUNT];
	struct xt_cost_total costs[XT_COSTS];
	int64_t lone_kernel_ns; /* in which no transfer went on */
	int64_t communication_ns,
		hidden_communication_ns; /* in MPI calls or collective kernels; beside other kernels */
	int64_t small_copy_bytes;
	int64_t selected_device_count; /* for which the program allocated memory */
	int64_t work_start, work_end;
	struct xt_gap gaps[XT_LONGEST_GAPS]; /* longest first, up to one of no length */
	struct xt_gap longest_host_work;     /* with only that as its length */
	int64_t host_work_around_builds_ns;
	int64_t unflushed_ns;     /* of the host's work, in which the driver held submitted work back */
	int64_t host_function_ns; /* of the host's work, in which the device seems to await one */
	struct xt_steps steps;
	bool is_approximate; /* some device work came too late to be placed */
};

extern const char *const xt_part_names[XT_PART_COUNT];
extern const struct xt_fields xt_elapsed_fields;

/* Replaces each text, which is borrowed, with a copy. Without memory it becomes NULL, and the result is
 * false. */
bool xt_elapsed_own_texts(struct xt_elapsed *elapsed);
