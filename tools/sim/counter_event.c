/* Counter-based events that are made without a pool, by the core calls and by Intel's earlier ones. */
#include "event.h"
#include "intel.h"

#define STAMP_FLAGS                                                                                          \
	(ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP | ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP)
#define ALL_FLAGS (2u * ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL - 1)

static const ze_event_counter_based_desc_t default_desc = {
	.flags = SIM_COUNTER_LIST_KINDS | ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE,
	.signal = ZE_EVENT_SCOPE_FLAG_HOST,
	.wait = ZE_EVENT_SCOPE_FLAG_DEVICE,
};

/* Fills in the counter fields of `storage` if the chain supplies the program's own counter. */
static ze_result_t read_external_storage(const void *chain, struct sim_signal *storage)
{
	const ze_event_counter_based_external_sync_allocation_desc_t *sync =
		sim_chain_find(chain, ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC)
			?: sim_chain_find(chain, SIM_STYPE_EXTERNAL_SYNC_ALLOCATION);
	const ze_event_counter_based_external_aggregate_storage_desc_t *aggregate =
		sim_chain_find(chain, ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC)
			?: sim_chain_find(chain, SIM_STYPE_EXTERNAL_AGGREGATE_STORAGE);

	if (aggregate) {
		if (!aggregate->deviceAddress || !aggregate->incrementValue)
			return ZE_RESULT_ERROR_INVALID_ARGUMENT;
		storage->counter = aggregate->deviceAddress;
		storage->target = aggregate->completionValue;
		storage->increment = aggregate->incrementValue;
	} else if (sync) {
		if (!sync->hostAddress)
			return ZE_RESULT_ERROR_INVALID_ARGUMENT;
		storage->counter = sync->hostAddress;
		storage->target = sync->completionValue;
	}
	return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
			  const ze_event_counter_based_desc_t *desc, ze_event_handle_t *created)
{
	if (!device_handle || !created)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	desc = desc ?: &default_desc;
	ze_event_counter_based_flags_t flags = desc->flags, stamps = flags & STAMP_FLAGS;
	struct sim_signal storage = {0};

	if (flags & ~ALL_FLAGS)
		return ZE_RESULT_ERROR_INVALID_ENUMERATION;
	if (stamps == STAMP_FLAGS || (stamps && (flags & ZE_EVENT_COUNTER_BASED_FLAG_IPC)))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (!(flags & SIM_COUNTER_LIST_KINDS))
		flags |= ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE;
	SIM_TRY(read_external_storage(desc->pNext, &storage));
	struct sim_event *event = sim_event_create(context, flags, stamps);

	event->signal_scope = desc->signal;
	event->wait_scope = desc->wait;
	event->signal->counter = storage.counter;
	event->signal->target = storage.target;
	event->signal->increment = storage.increment;
	*created = (ze_event_handle_t)event;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCounterBasedCreate(ze_context_handle_t context, ze_device_handle_t device,
				      const ze_event_counter_based_desc_t *desc, ze_event_handle_t *event)
{
	SIM_ENTER();
	return create(context, device, desc, event);
}

ze_result_t zexCounterBasedEventCreate2(ze_context_handle_t context, ze_device_handle_t device,
					const ze_event_counter_based_desc_t *desc, ze_event_handle_t *event)
{
	SIM_ENTER();
	return create(context, device, desc, event);
}

ze_result_t zexCounterBasedEventCreate(ze_context_handle_t context, ze_device_handle_t device,
				       void *device_address, void *host_address, uint64_t completion_value,
				       const ze_event_desc_t *desc, ze_event_handle_t *event)
{
	SIM_ENTER();
	if (!desc)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	ze_event_counter_based_external_sync_allocation_desc_t sync = {
		.stype = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC,
		.hostAddress = host_address,
		.completionValue = completion_value,
	};
	ze_event_counter_based_desc_t full = {
		.pNext = device_address && host_address ? &sync : NULL,
		.flags = default_desc.flags,
		.signal = desc->signal,
		.wait = desc->wait,
	};

	return create(context, device, &full, event);
}

/* The handle stands for the event's present signal, not for those that later appends give it. */
static ze_result_t export_event(ze_event_handle_t handle, ze_ipc_event_counter_based_handle_t *ipc)
{
	SIM_GET(event, event, handle);
	struct sim_signal *signal = event->signal;

	if (!(event->counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_IPC) || signal->counter || !ipc)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (!signal->shared) {
		struct sim_shared *shared = sim_shared_create(1);

		if (!shared)
			return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
		shared->slots[0] = signal->own_data;
		sim_signal_attach(signal, shared, 0);
		sim_shared_release(shared);
	}
	sim_ipc_export(ipc->data, signal->shared, event->counter_flags);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t import_event(ze_context_handle_t handle, const ze_ipc_event_counter_based_handle_t *ipc,
				ze_event_handle_t *opened)
{
	SIM_GET(context, context, handle);
	uint32_t flags;
	struct sim_shared *shared = sim_ipc_import(ipc->data, &flags);

	if (!shared)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_event *event = sim_event_create(context, flags, false);

	event->imported = true;
	sim_signal_attach(event->signal, shared, 0);
	sim_shared_release(shared);
	*opened = (ze_event_handle_t)event;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t close_event(ze_event_handle_t handle)
{
	SIM_GET(event, event, handle);
	sim_event_destroy(event);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCounterBasedGetIpcHandle(ze_event_handle_t event, ze_ipc_event_counter_based_handle_t *ipc)
{
	SIM_ENTER();
	return export_event(event, ipc);
}

ze_result_t zexCounterBasedEventGetIpcHandle(ze_event_handle_t event, void *ipc)
{
	SIM_ENTER();
	return export_event(event, ipc);
}

ze_result_t zeEventCounterBasedOpenIpcHandle(ze_context_handle_t context,
					     ze_ipc_event_counter_based_handle_t ipc,
					     ze_event_handle_t *event)
{
	SIM_ENTER();
	return import_event(context, &ipc, event);
}

ze_result_t zexCounterBasedEventOpenIpcHandle(ze_context_handle_t context,
					      ze_ipc_event_counter_based_handle_t ipc,
					      ze_event_handle_t *event)
{
	SIM_ENTER();
	return import_event(context, &ipc, event);
}

ze_result_t zeEventCounterBasedCloseIpcHandle(ze_event_handle_t event)
{
	SIM_ENTER();
	return close_event(event);
}

ze_result_t zexCounterBasedEventCloseIpcHandle(ze_event_handle_t event)
{
	SIM_ENTER();
	return close_event(event);
}
