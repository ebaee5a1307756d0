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

struct xt_memory_use {
	int64_t allocation_count, allocated_bytes, live_count, live_bytes, peak_bytes;
	int64_t device_peak_bytes; /* the highest peak on any one device */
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
};

/* Takes an XT_CALL_ALLOCATE or XT_CALL_FREE that succeeded. If `unfreed_bytes` is not NULL, it includes the
 * allocation while that lives.
 */
void xt_allocations_add(struct xt_allocations *allocations, enum xt_call_kind kind,
			const struct xt_trace_event *call, int64_t *unfreed_bytes);

/* Also frees the memory. */
void xt_allocations_finish(struct xt_allocations *allocations);
