#include "tools/analysis/allocations.h"

#include <search.h>

#include "common/text.h"

enum { HELD_CALLS = 1 << 17 };

/* No more than this can be addressed. */
#define SIZE_LIMIT (INT64_C(1) << 48)

struct xt_allocation {
	int64_t time, size;
	uint64_t address, device;
	int64_t *unfreed_bytes;
	enum xt_allocation_kind kind;
};

enum xt_allocation_kind xt_allocation_kind_of(const char *function)
{
	static const struct {
		const char *function;
		enum xt_allocation_kind kind;
	} kinds[] = {
		{"zeMemAllocDevice", XT_ALLOCATION_DEVICE},
		{"zeMemAllocShared", XT_ALLOCATION_SHARED},
		{"zeMemAllocHost", XT_ALLOCATION_HOST},
		{"zePhysicalMemCreate", XT_ALLOCATION_PHYSICAL},
		{"zeMemFree", XT_ALLOCATION_FREE},
		{"zeMemFreeExt", XT_ALLOCATION_FREE},
		{"zePhysicalMemDestroy", XT_ALLOCATION_FREE},
	};

	for (size_t i = 0; i < XT_COUNT(kinds); i++)
		if (strcmp(function, kinds[i].function) == 0)
			return kinds[i].kind;
	return XT_ALLOCATION_NONE;
}

const char *xt_allocation_kind_name(enum xt_allocation_kind kind)
{
	static const char *const names[] = {
		[XT_ALLOCATION_DEVICE] = "device",
		[XT_ALLOCATION_SHARED] = "shared",
		[XT_ALLOCATION_HOST] = "host",
		[XT_ALLOCATION_PHYSICAL] = "physical",
	};

	return names[kind];
}

static int by_address(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_allocation *)a)->address,
			((const struct xt_allocation *)b)->address);
}

static int by_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_allocation *)a)->time, ((const struct xt_allocation *)b)->time);
}

/* `sign` is 1 for the allocation and -1 for its release. */
static void account(struct xt_allocations *allocations, const struct xt_allocation *allocation, int sign)
{
	struct xt_memory_use *use = &allocations->kinds[allocation->kind];
	uint64_t key[] = {allocation->kind, allocation->device};
	int64_t *on_device =
		xt_table_get(&allocations->live_bytes_by_device, key, sizeof key, sizeof *on_device);
	int64_t change = sign * allocation->size;

	use->live_count += sign;
	use->live_bytes = xt_sum(use->live_bytes, change);
	use->peak_bytes = xt_max(use->peak_bytes, use->live_bytes);
	*on_device = xt_sum(*on_device, change);
	if (allocation->device)
		use->device_peak_bytes = xt_max(use->device_peak_bytes, *on_device);
	if (allocation->unfreed_bytes)
		*allocation->unfreed_bytes = xt_sum(*allocation->unfreed_bytes, change);
}

static void apply(struct xt_allocations *allocations, const struct xt_allocation *call)
{
	struct xt_allocation **node = tfind(call, &allocations->live, by_address);

	/* An address that is handed out again was freed, if only along with its context. */
	if (node) {
		struct xt_allocation *previous = *node;

		account(allocations, previous, -1);
		tdelete(previous, &allocations->live, by_address);
		free(previous);
	}
	if (call->kind == XT_ALLOCATION_FREE)
		return;

	struct xt_memory_use *use = &allocations->kinds[call->kind];

	xt_must(tsearch(memcpy(xt_must(malloc(sizeof *call)), call, sizeof *call), &allocations->live,
			by_address));
	account(allocations, call, 1);
	use->allocation_count++;
	use->allocated_bytes = xt_sum(use->allocated_bytes, call->size);
}

static void apply_all_but(struct xt_allocations *allocations, size_t kept)
{
	size_t applied = allocations->count - kept;

	if (!applied)
		return;
	qsort(allocations->held, allocations->count, sizeof *allocations->held, by_time);
	for (size_t i = 0; i < applied; i++)
		apply(allocations, &allocations->held[i]);
	memmove(allocations->held, allocations->held + applied, kept * sizeof *allocations->held);
	allocations->count = kept;
}

static int64_t size_of(const struct xt_read_event *call)
{
	struct xt_members descriptor = {0};

	xt_split(XT_ARG(call, "desc"), &descriptor);

	int64_t size =
		xt_token_count(XT_ARG(call, "size"), xt_token_count(XT_MEMBER(&descriptor, "size"), 0));

	free(descriptor.items);
	return xt_min(size, SIZE_LIMIT);
}

void xt_allocations_add(struct xt_allocations *allocations, enum xt_allocation_kind kind,
			const struct xt_read_event *call, int64_t *unfreed_bytes)
{
	/* An address may be reused before the call that frees it has returned. */
	struct xt_allocation allocation = {
		.time = call->start + (kind == XT_ALLOCATION_FREE ? 0 : call->duration),
		.size = size_of(call),
		.address = xt_token_address(XT_ARG(call, "pptr"))
				   ?: xt_token_address(XT_ARG(call, "ptr"))
				   ?: xt_token_address(XT_ARG(call, "phPhysicalMemory"))
				   ?: xt_token_address(XT_ARG(call, "hPhysicalMemory")),
		.device = xt_token_address(XT_ARG(call, "hDevice")),
		.unfreed_bytes = unfreed_bytes,
		.kind = kind,
	};

	if (!allocation.address)
		return;
	if (allocations->count == 2 * HELD_CALLS)
		apply_all_but(allocations, HELD_CALLS);
	XT_RESERVE(allocations->held, allocations->capacity, allocations->count + 1);
	allocations->held[allocations->count++] = allocation;
}

void xt_allocations_finish(struct xt_allocations *allocations)
{
	apply_all_but(allocations, 0);
	free(allocations->held);
	tdestroy(allocations->live, free);
	xt_table_free(&allocations->live_bytes_by_device, NULL);
	allocations->held = allocations->live = NULL;
}
