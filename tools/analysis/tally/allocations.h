/* One process's peak and unfreed memory, from its allocation calls. Threads' calls reach the trace in
 * batches, so the latest calls are held back and put in order first. */
#pragma once

#include "common/api.h"
#include "tools/analysis/base/table.h"
#include "tools/analysis/base/values.h"

enum xt_memory_kind {
	XT_MEMORY_DEVICE,
	XT_MEMORY_SHARED,
	XT_MEMORY_HOST,
	XT_MEMORY_PHYSICAL,
	XT_MEMORY_KINDS
};

extern const char *const xt_memory_kind_names[XT_MEMORY_KINDS];

struct xt_memory_use {
	int64_t allocation_count, allocated_bytes, live_count, live_bytes, peak_bytes;
	int64_t device_peak_bytes; /* the highest peak on any one device */
};

/* What one call site allocated. */
struct xt_site_memory {
	int64_t unfreed_bytes;
	int64_t peak_bytes[XT_MEMORY_KINDS]; /* what it held at the process's peak */
};

/* All zero is empty. The totals are final after xt_allocations_finish. */
struct xt_allocations {
	struct xt_memory_use uses[XT_MEMORY_KINDS];
	bool lacks_memory;

	struct xt_allocation *held;
	size_t count, capacity;
	struct xt_allocation **live; /* chains, by the hash of the address */
	size_t chain_count, live_count;
	struct xt_table live_bytes_by_device;
	struct xt_table holdings;             /* by call site and kind */
	int64_t peak_counts[XT_MEMORY_KINDS]; /* how often each peak has risen */
};

/* Takes an XT_CALL_ALLOCATE or XT_CALL_FREE that succeeded. `site` may be NULL, and is filled at the finish.
 */
void xt_allocations_add(struct xt_allocations *allocations, enum xt_call_kind kind,
			const struct xt_trace_event *call, struct xt_site_memory *site);

/* Also frees the memory. */
void xt_allocations_finish(struct xt_allocations *allocations);
