/* What one process's communicating thread did between its communication, and the collectives that a library
 * such as oneCCL ran for it. */
#pragma once

#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"

enum xt_occupation_kind {
	XT_IN_HOST_CODE, /* with the driver's short calls */
	XT_IN_DEVICE_WAIT,
	XT_IN_COMPILING,
	XT_IN_DRIVER,
	XT_IN_TRACER,
	XT_IN_FILE_ACCESS,
	XT_IN_DEVICE_WORK, /* of a process whose collectives are kernels, and so wait for the device */
	XT_OCCUPATION_KINDS
};

/* The key of a table of nanoseconds. */
struct xt_occupation {
	const char *range; /* the innermost, or NULL; equal names have one address */
	int64_t kind;
};

/* A kernel or an ITT task. */
struct xt_library_collective {
	int64_t start, end;
	const char *name;
};

struct xt_occupations {
	struct xt_table times;
	struct xt_library_collective *collectives; /* in the order of their starts */
	size_t collective_count, collective_capacity;
};

/* Takes one process's events after another's. All zero to begin with. */
struct xt_observer {
	struct xt_table names;
	struct xt_stretch_of_thread *stretches;
	size_t count, capacity;
	struct xt_occupations found;
	int64_t kernel_ns;
};

void xt_observer_add(struct xt_observer *observer, const struct xt_trace_event *event);

/* Hands over what it found of the process. Its names last as long as the observer. */
struct xt_occupations xt_observer_end_process(struct xt_observer *observer);

void xt_occupations_free(struct xt_occupations *occupations);
void xt_observer_free(struct xt_observer *observer);
