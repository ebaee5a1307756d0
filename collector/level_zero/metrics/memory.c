#include "collector/level_zero/metrics/memory.h"

#include "collector/core/modes.h"
#include "collector/level_zero/metrics/counters.h"
#include "collector/level_zero/metrics/layout.h"
#include "collector/level_zero/objects/device.h"
#include "common/handle_map.h"
#include "common/process_state.h"

/* One for each device handle that has been allocated on, for good. */
struct account {
	struct xt_handle handle;
	struct xt_place place; /* without a device if that is not traced */
	xt_ref name, names[XT_ALLOCATION_KINDS];
	pthread_mutex_t lock; /* a leaf, so that the totals follow one another as their stamps do */
	uint64_t bytes[XT_ALLOCATION_KINDS];
};

struct allocation {
	struct xt_handle handle;
	struct account *account;
	enum xt_allocation_kind kind;
	uint64_t bytes;
};

static struct xt_handle_map accounts XT_PROCESS_STATE, allocations XT_PROCESS_STATE;
static pthread_mutex_t opening_lock XT_PROCESS_STATE;

static struct account *open_account(ze_device_handle_t handle)
{
	const struct xt_ze_device *device = xt_ze_device_get(handle, &(bool){false});

	pthread_mutex_lock(&opening_lock);

	struct account *account = xt_handle_map_find(&accounts, handle);

	if (!account && (account = xt_handle_map_claim(&accounts, sizeof *account))) {
		if (device)
			account->place = (struct xt_place){
				device->base.label_ref, device->info.is_sub_device ? device->info.tile : -1};
		account->name = xt_metric_name("Allocated");
		account->names[XT_ALLOCATED_DEVICE] = xt_metric_name("device memory (bytes)");
		account->names[XT_ALLOCATED_SHARED] = xt_metric_name("shared memory (bytes)");
		xt_handle_map_publish(&accounts, account, handle);
	}
	pthread_mutex_unlock(&opening_lock);
	return account;
}

static void book(struct xt_call *call, const struct allocation *allocation, bool is_freed)
{
	struct account *account = allocation->account;
	struct xt_metric_value total = {.name = account->names[allocation->kind]};

	pthread_mutex_lock(&account->lock);
	total.whole = account->bytes[allocation->kind] += is_freed ? -allocation->bytes : allocation->bytes;

	int64_t stamp = xt_stamp();

	pthread_mutex_unlock(&account->lock);
	if (!(call->mode & XT_MODE_PAUSED))
		xt_record_counters(&call->thread->buffer, account->place, account->name, stamp, &total, 1);
}

static bool remember(const struct allocation *given, const void *key)
{
	struct allocation *allocation = xt_handle_map_claim(&allocations, sizeof *allocation);

	if (!allocation)
		return false;
	allocation->account = given->account;
	allocation->kind = given->kind;
	allocation->bytes = given->bytes;
	xt_handle_map_publish(&allocations, allocation, key);
	return true;
}

/* Takes the allocation out of the map. Its account is NULL if there was none. */
static struct allocation forget(const void *key)
{
	const struct allocation *known = xt_handle_map_find(&allocations, key);

	if (!known)
		return (struct allocation){.account = NULL};

	struct allocation copy = {.account = known->account, .kind = known->kind, .bytes = known->bytes};

	xt_handle_map_remove(&allocations, key);
	return copy;
}

void xt_memory_add(struct xt_call *call, ze_device_handle_t device, enum xt_allocation_kind kind,
		   const void *key, uint64_t bytes)
{
	struct allocation stale = forget(key); /* gone in some other way, as with its context */
	struct allocation fresh = {
		.account = device ? xt_handle_map_find(&accounts, device) ?: open_account(device) : NULL,
		.kind = kind,
		.bytes = bytes};

	if (stale.account)
		book(call, &stale, true);
	if (key && fresh.account && fresh.account->place.device && remember(&fresh, key))
		book(call, &fresh, false);
}

/* It is forgotten first, since another thread may get the address as soon as it is free. */
ze_result_t xt_memory_free(struct xt_call *call, const void *key)
{
	struct allocation allocation = forget(key);
	ze_result_t result = xt_call_forward(call);

	if (allocation.account && result == ZE_RESULT_SUCCESS)
		book(call, &allocation, true);
	else if (allocation.account)
		remember(&allocation, key);
	return result;
}
