/* Walks through one process's time in order, and gives each moment to whatever holds the process up.
 *
 * That follows the critical path. While a device is idle, the path is on the host or in a queue. While one
 * works, the path is on it only for as long as the host is held in calls before the work runs out. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/tally/elapsed.h"

/* A moment belongs to the first of these that is going on. */
enum xt_doing {
	XT_DOING_KERNEL,
	XT_DOING_SPILLING_KERNEL,
	XT_DOING_DEVICE_COPY, /* or a fill */
	XT_DOING_TRANSFER,
	XT_DOING_PAGEABLE_COPY,
	XT_DOING_SMALL_COPY,
	XT_DOING_COLLECTIVE,
	XT_DEVICE_DOINGS,
	XT_DOING_UNRECORDED = XT_DEVICE_DOINGS,
	XT_DOING_TRACER,
	XT_DOING_REBUILD,
	XT_DOING_BUILD,
	XT_DOING_LOAD, /* of a module that is already compiled */
	XT_DOING_MPI_INIT,
	XT_DOING_MPI,
	XT_DOING_ALLOCATE,
	XT_DOING_FREE,
	XT_DOING_SUBMIT,
	XT_DOING_QUEUED,
	XT_DOING_WAIT,
	XT_DOING_OTHER_CALL,
	XT_DOING_OWN_CODE,
	XT_DOINGS,
	/* These two own no time. A command that waits for an event of the host's holds up those behind it. */
	XT_DOING_AWAIT_HOST = XT_DOINGS,
	XT_DOING_RANGE,
};

/* Its texts may be NULL, and last as long as the tally. Equal ones have one address. */
struct xt_span {
	int64_t start, end;
	const char *places[XT_PLACE_KINDS];
	enum xt_doing doing;
	int32_t device;
};

enum { XT_OPEN_RANGES = 32 };

/* What one doing has of the present gap, and where its longest stretch was. */
struct xt_gap_share {
	int64_t ns, longest_ns;
	const char *places[XT_PLACE_KINDS];
	const char *from_site, *to_site; /* of the calls around the host's own code */
};

/* All zero is empty. */
struct xt_sweep {
	struct xt_elapsed totals; /* its texts are borrowed */
	struct xt_table places;
	bool lacks_memory;

	int64_t now;
	uint32_t going_on;                     /* a bit for each doing */
	struct xt_span latest[XT_DOING_RANGE]; /* of each doing, the one that ends last */
	struct xt_span ranges[XT_OPEN_RANGES];
	int range_count;
	/* A range comes when it ends, so a very long one comes too late. While no others are known, the range
	 * of the work behind a gap is taken to hold the gap too. */
	bool has_short_ranges;

	struct xt_span last_work;
	const char *last_site; /* of a call */
	int64_t gap_ns;
	struct xt_gap_share gap[XT_DOINGS];
	struct xt_gap_share unawaited; /* the host's own code, while work may have been held back */
	uint32_t in_gap;               /* a bit for each doing that has a share */

	/* Since the devices last ran out of work: */
	int64_t held_ns, working_ns[XT_DEVICE_DOINGS];
	uint32_t has_worked_at; /* a bit for each doing that has such time */

	int64_t shared_bytes; /* ever allocated */
	/* A trace shows only their appending. Each may explain one gap, and again after each replay. */
	int64_t host_function_count, host_functions_due;

	bool has_begun, has_queued, has_worked, has_waited;
	bool may_hold_work_back; /* OpenCL work has been enqueued, and not flushed or waited for */
	bool has_freed, has_worked_since_reuse, has_kernel_since_transfer;
};

/* Accounts for the time up to `time`. The first call sets where the time begins. */
void xt_sweep_advance(struct xt_sweep *sweep, int64_t time);

/* Spans come in the order of their starts. One that comes late loses the time that has been accounted for. */
void xt_sweep_add(struct xt_sweep *sweep, const struct xt_span *span);

/* When the last thing ends that is no range. */
int64_t xt_sweep_last_end(const struct xt_sweep *sweep);

/* Fills `elapsed` but for its steps, with borrowed texts, for a process that ran from `first` to `last`, and
 * frees the memory. Returns false if there was too little of that. */
bool xt_sweep_finish(struct xt_sweep *sweep, int64_t first, int64_t last, struct xt_elapsed *elapsed);
