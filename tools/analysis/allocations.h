/* One process's peak and unfreed memory, from its allocation calls. Threads' calls reach the trace in
 * batches, so the latest calls are held back and put in order first. */
#pragma once

#include "tools/analysis/event.h"
#include "tools/analysis/table.h"

enum xt_allocation_kind {
	XT_ALLOCATION_NONE,
	XT_ALLOCATION_DEVICE,
	XT_ALLOCATION_SHARED,
	XT_ALLOCATION_HOST,
	XT_ALLOCATION_PHYSICAL,
	XT_ALLOCATION_KINDS,
	XT_ALLOCATION_FREE = XT_ALLOCATION_KINDS,
};

struct xt_memory_use {
	int64_t allocation_count, allocated_bytes, live_count, live_bytes, peak_bytes;
	int64_t device_peak_bytes; /* the highest peak on any one device */
};

/* All zero is empty. The totals are final after xt_allocations_finish. */
struct xt_allocations {
	struct xt_memory_use kinds[XT_ALLOCATION_KINDS];

	struct xt_allocation *held;
	size_t count, capacity;
	void *live;
	struct xt_table live_bytes_by_device;
};

/* What the function of this name does to memory. */
enum xt_allocation_kind xt_allocation_kind_of(const char *function);

const char *xt_allocation_kind_name(enum xt_allocation_kind kind);

/* Takes a call that succeeded. If `unfreed_bytes` is not NULL, it includes the allocation while that lives.
 */
void xt_allocations_add(struct xt_allocations *allocations, enum xt_allocation_kind kind,
			const struct xt_read_event *call, int64_t *unfreed_bytes);

/* Also frees the memory. */
void xt_allocations_finish(struct xt_allocations *allocations);
