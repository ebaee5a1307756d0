/* What an event does once it exists: its signals, and the host's view of them. */
#include "event.h"

#include "engine.h"
#include "printf.h"

#define STALL_NS 5000000000 /* how long the real driver spins for timestamps that it expects */

struct sim_event *sim_event_create(void *context, ze_event_counter_based_flags_t counter_flags,
				   bool has_stamps)
{
	struct sim_event *event = SIM_NEW(event, context);
	ze_kernel_timestamp_result_t unused = sim_packet_of(SIM_STAMP_NEW);

	event->signal = sim_signal_create();
	event->cards = UINT64_MAX;
	event->counter_flags = counter_flags;
	event->has_stamps = has_stamps;
	for (int i = 0; i < SIM_MAX_TILES; i++)
		event->cached_packets[i] = unused;
	if (counter_flags)
		sim_signal_set(event->signal, &unused, 1);
	return event;
}

void sim_event_destroy(struct sim_event *event)
{
	if (!event->counter_flags && event->signal->holders > 1 && sim_engine_status() == ZE_RESULT_SUCCESS)
		sim_misuse("unfinished work still uses event %p", (void *)event);
	sim_event_pool_forget_event(event->pool);
	sim_signal_release(event->signal);
	sim_object_destroy(&event->object);
}

bool sim_event_is_counter_based(const struct sim_event *event)
{
	return event->counter_flags || event->converted;
}

void sim_event_keep_ordinary(struct sim_event *event)
{
	event->converted = false;
	atomic_store_explicit(&event->stays_ordinary, true, memory_order_release);
}

static void replace_signal(struct sim_event *event)
{
	sim_signal_release(event->signal);
	event->signal = sim_signal_create();
}

/* Gives a counter-based event a signal that nothing has set or will set. Aggregated storage has one for life.
 */
static void renew_signal(struct sim_event *event)
{
	const struct sim_signal *signal = event->signal;

	if (!signal->increment && (signal->claimed || signal->counter || sim_signal_is_set(signal)))
		replace_signal(event);
}

void sim_event_reserve(struct sim_event *event)
{
	if (event->counter_flags)
		renew_signal(event);
	else
		sim_event_keep_ordinary(event);
}

struct sim_signal *sim_event_claim(struct sim_event *event, const struct sim_command *command)
{
	if (!command->from_in_order_immediate)
		sim_event_keep_ordinary(event);
	else if (!event->counter_flags && !event->stays_ordinary)
		event->converted = true;
	if (sim_event_is_counter_based(event))
		renew_signal(event);
	else if (command->from_in_order_immediate && command->action == SIM_KERNEL &&
		 !command->launch.indirect_groups && event->has_stamps && event->signal->holders == 1)
		sim_signal_clear(event->signal); /* the host goes by the list's counter from here on */
	event->signal->claimed = true;
	event->signal->stalls_status_query = event->has_stamps && sim_event_is_counter_based(event) &&
					     command->from_in_order_immediate &&
					     command->action == SIM_KERNEL;
	return sim_signal_hold(event->signal);
}

/* The event, if it is set and no job has a part in it. Needs no lock. */
static struct sim_event *find_at_rest(ze_event_handle_t handle)
{
	struct sim_event *event = SIM_PEEK(event, handle);

	return event && event->stays_ordinary && !event->counter_flags && event->signal->holders == 1 &&
			       sim_signal_is_set(event->signal)
		       ? event
		       : NULL;
}

ze_result_t zeEventDestroy(ze_event_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	sim_event_destroy(event);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSignal(ze_event_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	if (sim_event_is_counter_based(event))
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	sim_engine_set_signal(event->signal);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostReset(ze_event_handle_t handle)
{
	struct sim_event *resting = find_at_rest(handle);

	if (resting)
		return sim_signal_clear(resting->signal), ZE_RESULT_SUCCESS;
	SIM_ENTER();
	SIM_GET(event, event, handle);
	if (event->counter_flags)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	if (event->converted)
		replace_signal(event);
	else
		sim_signal_clear(event->signal);
	event->converted = false;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t handle, uint64_t timeout)
{
	if (find_at_rest(handle) && !sim_printf_is_buffered())
		return ZE_RESULT_SUCCESS;
	SIM_ENTER();
	SIM_GET(event, event, handle);
	SIM_TRY(sim_engine_wait_for_signal(event->signal, timeout));
	sim_printf_flush(event);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventQueryStatus(ze_event_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	bool stalls = event->signal->stalls_status_query && sim_event_is_counter_based(event);

	return sim_engine_wait_for_signal(event->signal, stalls ? STALL_NS : 0);
}

static void read_stamps(struct sim_event *event, const struct sim_signal *signal,
			ze_kernel_timestamp_result_t *result)
{
	*result = sim_signal_span(signal);
	for (int i = 0; i < SIM_MAX_TILES; i++)
		event->cached_packets[i] = signal->data->packets[i];
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *result)
{
	struct sim_event *resting = find_at_rest(handle);

	if (resting && resting->has_stamps)
		return read_stamps(resting, resting->signal, result), ZE_RESULT_SUCCESS;
	SIM_ENTER();
	SIM_GET(event, event, handle);
	if (!event->has_stamps)
		sim_misuse("event %p has no timestamps, so the result is junk", (void *)event);
	struct sim_signal *signal = sim_signal_hold(event->signal);
	bool stalls = event->has_stamps && sim_event_is_counter_based(event);
	ze_result_t status = sim_engine_wait_for_signal(signal, stalls ? STALL_NS : 0);

	if (status == ZE_RESULT_SUCCESS)
		read_stamps(event, signal, result);
	sim_signal_release(signal);
	return status;
}

/* Like the real one, this checks no readiness, and corrects too large a count without filling the array. */
ze_result_t zeEventQueryTimestampsExp(ze_event_handle_t handle, ze_device_handle_t device, uint32_t *count,
				      ze_kernel_timestamp_result_t *packets)
{
	SIM_ENTER_UNLESS(find_at_rest(handle));
	SIM_GET(event, event, handle);
	uint32_t available = event->signal->data->packet_count;

	if (*count == 0 || *count > available) {
		*count = available;
		return ZE_RESULT_SUCCESS;
	}
	for (uint32_t i = 0; i < *count; i++)
		packets[i] = event->cached_packets[i];
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetEventPool(ze_event_handle_t handle, ze_event_pool_handle_t *pool)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	*pool = sim_ref_get(event->pool);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetSignalScope(ze_event_handle_t handle, ze_event_scope_flags_t *scope)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	*scope = event->signal_scope;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetWaitScope(ze_event_handle_t handle, ze_event_scope_flags_t *scope)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	*scope = event->wait_scope;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventGetCounterBasedFlags(ze_event_handle_t handle, ze_event_counter_based_flags_t *flags)
{
	SIM_ENTER();
	SIM_GET(event, event, handle);
	*flags = event->counter_flags;
	return ZE_RESULT_SUCCESS;
}
