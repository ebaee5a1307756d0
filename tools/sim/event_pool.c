/* Event pools, the events made from them, and sharing them between processes. */
#include <string.h>
#include <unistd.h>

#include "event.h"
#include "faults.h"

#define BYTES_PER_EVENT 64
#define IPC_MAGIC 0x78736970
#define STAMP_FLAGS (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP)

struct sim_event_pool {
	struct sim_object object;
	ze_event_pool_flags_t flags;
	ze_event_counter_based_flags_t counter_flags;
	uint32_t count, live_events;
	uint64_t cards;
	struct sim_shared *shared; /* of an IPC pool */
	bool imported;
};

/* What the bytes of either kind of IPC handle hold. */
struct ipc_handle {
	uint32_t magic;
	int pid, fd;
	uint32_t count, flags;
};

void sim_ipc_export(char bytes[ZE_MAX_IPC_HANDLE_SIZE], const struct sim_shared *shared, uint32_t flags)
{
	struct ipc_handle handle = {IPC_MAGIC, getpid(), shared->fd, shared->count, flags};

	memset(bytes, 0, ZE_MAX_IPC_HANDLE_SIZE);
	memcpy(bytes, &handle, sizeof(handle));
}

struct sim_shared *sim_ipc_import(const char bytes[ZE_MAX_IPC_HANDLE_SIZE], uint32_t *flags)
{
	struct ipc_handle handle;

	memcpy(&handle, bytes, sizeof(handle));
	*flags = handle.flags;
	return handle.magic == IPC_MAGIC ? sim_shared_open(handle.pid, handle.fd, handle.count) : NULL;
}

/* Takes over `wanted.shared`, also on failure. */
static ze_result_t add_pool(struct sim_context *context, struct sim_event_pool wanted,
			    ze_event_pool_handle_t *created)
{
	if (!sim_fault_take_memory((size_t)wanted.count * BYTES_PER_EVENT)) {
		sim_shared_release(wanted.shared);
		return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
	}
	struct sim_event_pool *pool = SIM_NEW(event_pool, context);

	wanted.object = pool->object;
	*pool = wanted;
	context->pool_count++;
	*created = (ze_event_pool_handle_t)pool;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolCreate(ze_context_handle_t handle, const ze_event_pool_desc_t *desc,
			      uint32_t device_count, ze_device_handle_t *devices,
			      ze_event_pool_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	const ze_event_pool_counter_based_exp_desc_t *counter =
		sim_chain_find(desc->pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
	struct sim_event_pool pool = {
		.flags = desc->flags, .count = desc->count, .cards = device_count ? 0 : UINT64_MAX};
	bool is_ipc = desc->flags & ZE_EVENT_POOL_FLAG_IPC;

	if (desc->count == 0)
		return ZE_RESULT_ERROR_INVALID_SIZE;
	if ((desc->flags & STAMP_FLAGS) == STAMP_FLAGS)
		sim_misuse("a pool cannot have both kinds of timestamp");
	if (counter) {
		if (is_ipc)
			return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
		pool.counter_flags = counter->flags ? counter->flags & SIM_COUNTER_LIST_KINDS
						    : ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE;
		if (!pool.counter_flags)
			return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	}
	for (uint32_t i = 0; i < device_count; i++) {
		SIM_GET(device, device, devices[i]);
		pool.cards |= 1ull << device->tiles[0]->card;
	}
	if (is_ipc) {
		pool.shared = sim_shared_create(desc->count);
		if (!pool.shared)
			return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	}
	return add_pool(context, pool, created);
}

static ze_result_t destroy_pool(ze_event_pool_handle_t handle)
{
	SIM_GET(event_pool, pool, handle);
	struct sim_context *context = sim_ref_get(pool->object.context);

	if (pool->live_events)
		sim_misuse("pool %p still has %u events", (void *)pool, pool->live_events);
	context->pool_count--;
	sim_fault_return_memory((size_t)pool->count * BYTES_PER_EVENT);
	sim_shared_release(pool->shared);
	sim_object_destroy(&pool->object);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool)
{
	SIM_ENTER();
	return destroy_pool(pool);
}

ze_result_t zeEventCreate(ze_event_pool_handle_t handle, const ze_event_desc_t *desc,
			  ze_event_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(event_pool, pool, handle);
	if (desc->index >= pool->count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_event *event =
		sim_event_create(pool->object.context.object, pool->counter_flags, pool->flags & STAMP_FLAGS);

	event->pool = sim_ref_to(pool);
	event->cards = pool->cards;
	event->signal_scope = desc->signal;
	event->wait_scope = desc->wait;
	if (pool->shared) {
		event->stays_ordinary = true;
		sim_signal_attach(event->signal, pool->shared, desc->index);
		if (!pool->imported)
			sim_signal_clear(event->signal);
	}
	pool->live_events++;
	*created = (ze_event_handle_t)event;
	return ZE_RESULT_SUCCESS;
}

void sim_event_pool_forget_event(struct sim_ref ref)
{
	struct sim_event_pool *pool = sim_ref_get(ref);

	if (pool)
		pool->live_events--;
}

ze_result_t zeEventPoolGetIpcHandle(ze_event_pool_handle_t handle, ze_ipc_event_pool_handle_t *ipc)
{
	SIM_ENTER();
	SIM_GET(event_pool, pool, handle);
	if (!pool->shared)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	sim_ipc_export(ipc->data, pool->shared, pool->flags);
	return ZE_RESULT_SUCCESS;
}

/* A handle lives as long as its pool, so there is nothing to give back. */
ze_result_t zeEventPoolPutIpcHandle(ze_context_handle_t handle, ze_ipc_event_pool_handle_t ipc)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolOpenIpcHandle(ze_context_handle_t handle, ze_ipc_event_pool_handle_t ipc,
				     ze_event_pool_handle_t *opened)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	struct sim_event_pool pool = {.cards = UINT64_MAX, .imported = true};

	pool.shared = sim_ipc_import(ipc.data, &pool.flags);
	if (!pool.shared)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	pool.count = pool.shared->count;
	return add_pool(context, pool, opened);
}

ze_result_t zeEventPoolCloseIpcHandle(ze_event_pool_handle_t pool)
{
	SIM_ENTER();
	return destroy_pool(pool);
}

ze_result_t zeEventPoolGetContextHandle(ze_event_pool_handle_t handle, ze_context_handle_t *context)
{
	SIM_ENTER();
	SIM_GET(event_pool, pool, handle);
	*context = sim_ref_get(pool->object.context);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolGetFlags(ze_event_pool_handle_t handle, ze_event_pool_flags_t *flags)
{
	SIM_ENTER();
	SIM_GET(event_pool, pool, handle);
	*flags = pool->flags;
	return ZE_RESULT_SUCCESS;
}
