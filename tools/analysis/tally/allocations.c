#include "tools/analysis/tally/allocations.h"

#include "common/grow.h"
#include "common/hash.h"
#include "common/inlining.h"
#include "tools/analysis/base/sort.h"

enum { HELD_CALLS = 1 << 17, FIRST_CHAINS = 64 };

/* No more than this can be addressed. */
#define SIZE_LIMIT (INT64_C(1) << 48)

const char *const xt_memory_kind_names[XT_MEMORY_KINDS] = {"device", "shared", "host", "physical"};

/* What one call site has of one kind of memory. */
struct holding {
	struct xt_site_memory *site;
	enum xt_memory_kind kind;
	int64_t live_bytes, peak_bytes;
	int64_t peak_count; /* says which peak `peak_bytes` is of */
};

struct xt_allocation {
	int64_t time, size;
	uint64_t address, device;
	struct holding *holding;
	enum xt_memory_kind kind;
	bool is_free;
	bool is_retain;        /* OpenCL counts the references to a buffer, which its last release frees */
	uint32_t more_holders; /* than one */
	struct xt_allocation *next; /* among the live ones */
};

static int by_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct xt_allocation *)a)->time, ((const struct xt_allocation *)b)->time);
}

/* Comes before each change to a holding. If the peak has risen since the last, it found what is live now. */
static void note_peak(const struct xt_allocations *allocations, struct holding *holding)
{
	if (holding->peak_count != allocations->peak_counts[holding->kind])
		holding->peak_bytes = holding->live_bytes;
	holding->peak_count = allocations->peak_counts[holding->kind];
}

/* `sign` is 1 for the allocation and -1 for its release. */
static void account(struct xt_allocations *allocations, const struct xt_allocation *allocation, int sign)
{
	struct xt_memory_use *use = &allocations->uses[allocation->kind];
	uint64_t key[] = {allocation->kind, allocation->device};
	int64_t *on_device =
		xt_table_get(&allocations->live_bytes_by_device, key, sizeof key, sizeof *on_device);
	int64_t change = sign * allocation->size;

	if (!on_device) {
		allocations->lacks_memory = true;
		return;
	}
	if (allocation->holding) {
		note_peak(allocations, allocation->holding);
		allocation->holding->live_bytes = xt_sum(allocation->holding->live_bytes, change);
	}
	use->live_count += sign;
	use->live_bytes = xt_sum(use->live_bytes, change);
	allocations->peak_counts[allocation->kind] += use->live_bytes > use->peak_bytes;
	use->peak_bytes = xt_max(use->peak_bytes, use->live_bytes);
	*on_device = xt_sum(*on_device, change);
	if (allocation->device)
		use->device_peak_bytes = xt_max(use->device_peak_bytes, *on_device);
}

/* What points to the live allocation at this address, or would. */
static struct xt_allocation **link_to(const struct xt_allocations *allocations, uint64_t address)
{
	struct xt_allocation **link =
		&allocations->live[xt_hash_mix(0, address) & (allocations->chain_count - 1)];

	while (*link && (*link)->address != address)
		link = &(*link)->next;
	return link;
}

static bool add_chains(struct xt_allocations *allocations)
{
	size_t old_count = allocations->chain_count, count = old_count ? 4 * old_count : FIRST_CHAINS;
	struct xt_allocation **old = allocations->live, **chains = calloc(count, sizeof *chains);

	if (!chains)
		return false;
	allocations->live = chains;
	allocations->chain_count = count;
	for (size_t i = 0; i < old_count; i++) {
		for (struct xt_allocation *moved; (moved = old[i]); moved->next = NULL) {
			old[i] = moved->next;
			*link_to(allocations, moved->address) = moved;
		}
	}
	free(old);
	return true;
}

static void apply(struct xt_allocations *allocations, const struct xt_allocation *call)
{
	if (allocations->live_count >= allocations->chain_count && !add_chains(allocations)) {
		allocations->lacks_memory = true;
		return;
	}

	struct xt_allocation **link = link_to(allocations, call->address), *previous = *link;

	if (call->is_retain || (previous && call->is_free && previous->more_holders)) {
		if (previous)
			previous->more_holders += call->is_retain ? 1 : -1;
		return;
	}
	/* An address that is handed out again was freed, if only along with its context. */
	if (previous) {
		account(allocations, previous, -1);
		*link = previous->next;
		allocations->live_count--;
		free(previous);
	}
	if (call->is_free)
		return;

	struct xt_memory_use *use = &allocations->uses[call->kind];
	struct xt_allocation *kept = malloc(sizeof *kept);

	if (!kept) {
		allocations->lacks_memory = true;
		return;
	}
	*kept = *call;
	kept->next = *link;
	*link = kept;
	allocations->live_count++;
	account(allocations, call, 1);
	use->allocation_count++;
	use->allocated_bytes = xt_sum(use->allocated_bytes, call->size);
}

static void apply_all_but(struct xt_allocations *allocations, size_t kept)
{
	size_t applied = allocations->count - kept;

	if (!applied)
		return;
	xt_sort(allocations->held, allocations->count, sizeof *allocations->held, by_time);
	for (size_t i = 0; i < applied; i++)
		apply(allocations, &allocations->held[i]);
	memmove(allocations->held, allocations->held + applied, kept * sizeof *allocations->held);
	allocations->count = kept;
}

/* In Level Zero each kind of memory has its own descriptors. */
static enum xt_memory_kind memory_kind_of(const struct xt_trace_event *call)
{
	if (XT_IS(call->name, "clHostMemAllocINTEL"))
		return XT_MEMORY_HOST;
	if (XT_IS(call->name, "clSharedMemAllocINTEL") || XT_IS(call->name, "clSVMAlloc"))
		return XT_MEMORY_SHARED;
	if (XT_ARG(call, "phPhysicalMemory"))
		return XT_MEMORY_PHYSICAL;
	if (!XT_ARG(call, "host_desc"))
		return XT_MEMORY_DEVICE;
	return XT_ARG(call, "device_desc") ? XT_MEMORY_SHARED : XT_MEMORY_HOST;
}

static uint64_t address_of(const struct xt_trace_event *call)
{
	return xt_as_address(XT_ARG(call, "pptr") ?: XT_ARG(call, "ptr") ?: XT_ARG(call, "phPhysicalMemory") ?: XT_ARG(call, "hPhysicalMemory") ?: XT_ARG(call, "returned") ?: XT_ARG(call, "memobj") ?: XT_ARG(call, "svm_pointer"));
}

static struct holding *holding_of(struct xt_allocations *allocations, struct xt_site_memory *site,
				  enum xt_memory_kind kind)
{
	uintptr_t key[] = {(uintptr_t)site, kind};
	struct holding *holding = xt_table_get(&allocations->holdings, key, sizeof key, sizeof *holding);

	allocations->lacks_memory |= !holding;
	if (holding && !holding->site)
		*holding = (struct holding){.site = site, .kind = kind};
	return holding;
}

XT_APART void xt_allocations_add(struct xt_allocations *allocations, enum xt_call_kind kind,
				 const struct xt_trace_event *call, struct xt_site_memory *site)
{
	int64_t size = xt_as_count(XT_ARG(call, "size") ?: XT_MEMBER(XT_ARG(call, "desc"), "size"), 0);
	/* An address may be reused before the call that frees it has returned. */
	struct xt_allocation allocation = {
		.time = kind == XT_CALL_FREE ? call->start : call->end,
		.size = xt_min(size, SIZE_LIMIT),
		.address = address_of(call),
		.device = xt_as_address(XT_ARG(call, "hDevice") ?: XT_ARG(call, "device")),
		.holding = site ? holding_of(allocations, site, memory_kind_of(call)) : NULL,
		.kind = memory_kind_of(call),
		.is_free = kind == XT_CALL_FREE,
		.is_retain = kind != XT_CALL_FREE && XT_ARG(call, "memobj"),
	};

	if (!allocation.address)
		return;
	if (allocations->count == 2 * HELD_CALLS)
		apply_all_but(allocations, HELD_CALLS);
	if (XT_GROW(allocations->held, allocations->capacity, allocations->count + 1))
		allocations->held[allocations->count++] = allocation;
	else
		allocations->lacks_memory = true;
}

void xt_allocations_finish(struct xt_allocations *allocations)
{
	apply_all_but(allocations, 0);
	for (size_t i = 0; i < allocations->holdings.count; i++) {
		struct holding *holding = allocations->holdings.records[i];

		note_peak(allocations, holding);
		holding->site->peak_bytes[holding->kind] = holding->peak_bytes;
		holding->site->unfreed_bytes = xt_sum(holding->site->unfreed_bytes, holding->live_bytes);
	}
	xt_table_free(&allocations->holdings, NULL);
	free(allocations->held);
	for (size_t i = 0; i < allocations->chain_count; i++) {
		for (struct xt_allocation *live; (live = allocations->live[i]); free(live))
			allocations->live[i] = live->next;
	}
	free(allocations->live);
	xt_table_free(&allocations->live_bytes_by_device, NULL);
	allocations->held = NULL;
	allocations->live = NULL;
	allocations->chain_count = 0;
}
