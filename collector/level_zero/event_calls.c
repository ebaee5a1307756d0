#include "collector/level_zero/event_calls.h"

#include "collector/core/harvest.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/kept_timers.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"

static ze_result_t forward_using(struct xt_call *call, struct xt_event *event)
{
	if (!event || !xt_event_has_timestamps(event))
		return xt_call_forward(call);
	xt_event_enter(event);

	ze_result_t result = xt_call_forward(call);

	xt_event_leave(event);
	return result;
}

/* The kept timer of an event that is signalled, with the harvester done with it; or NULL. */
static const struct xt_timer *finished_kept_timer(struct xt_event *event)
{
	const struct xt_timer *kept = event ? event->kept_timer : NULL;

	if (kept)
		xt_event_read_command(event);
	return kept;
}

ze_result_t xt_event_wait(struct xt_call *call, ze_event_handle_t *handle, uint64_t *timeout)
{
	struct xt_event *event = xt_event_find(*handle);
	uint64_t given = timeout ? *timeout : 0;
	ze_result_t result;

	if (!event || event->kind != XT_EVENT_PLAIN ||
	    !xt_stand_in_wait(call, event, handle, timeout, &result)) {
		bool is_needed = xt_harvest_begin_blocking();

		result = forward_using(call, event);
		xt_harvest_end_blocking(is_needed);
	}
	if (timeout)
		*timeout = given;

	const struct xt_timer *kept = event ? event->kept_timer : NULL;

	if (result == ZE_RESULT_SUCCESS && timeout && kept && kept->holds_printf &&
	    finished_kept_timer(event))
		xt_event_poll(kept->event);
	return result;
}

ze_result_t xt_event_query_timestamps(struct xt_call *call, ze_event_handle_t *handle)
{
	ze_event_handle_t given = *handle;
	struct xt_event *event = xt_event_find(given);

	if (event && event->kind == XT_EVENT_PLAIN)
		xt_stand_ins_end(given);
	if (!event || !event->kept_timer || !xt_event_has_timestamps(event))
		return forward_using(call, event);

	/* The event itself says whether there is anything to read yet, and waits as long as it would
	 * untraced. */
	ze_kernel_timestamp_result_t unused;
	ze_result_t readiness = XT_ZE(zeEventQueryKernelTimestamp)(given, &unused);
	const struct xt_timer *kept = readiness == ZE_RESULT_SUCCESS ? finished_kept_timer(event) : NULL;

	*handle = kept ? kept->event : given;

	ze_result_t result =
		kept || call->function != XT_zeEventQueryKernelTimestamp ? xt_call_forward(call) : readiness;

	*handle = given;
	return result;
}

/* A counter-based event refuses both of these, and keeps its state. */
static ze_result_t set_from_host(struct xt_call *call, ze_event_handle_t handle, bool is_signalled)
{
	struct xt_event *event = xt_event_find(handle);

	if (!event || xt_event_is_counter(event))
		return xt_call_forward(call);
	if (is_signalled && event->deferred.state)
		xt_stand_ins_end(handle);

	bool is_stale = is_signalled, is_done = !is_signalled && xt_stand_in_reset(event, &is_stale);

	xt_event_detach_command(event, true);
	xt_kept_timer_set(event, NULL, NULL);
	xt_origin_store(&event->origin, is_signalled ? XT_ORIGIN_OTHER : XT_ORIGIN_TO_COME);
	atomic_store_explicit(&event->is_stale, is_stale, memory_order_relaxed);
	return is_done ? ZE_RESULT_SUCCESS : xt_call_forward(call);
}

ze_result_t xt_event_host_signal(struct xt_call *call, ze_event_handle_t handle)
{
	return set_from_host(call, handle, true);
}

ze_result_t xt_event_host_reset(struct xt_call *call, ze_event_handle_t handle)
{
	return set_from_host(call, handle, false);
}

static void forget(ze_event_handle_t handle)
{
	struct xt_event *event = xt_event_find(handle);

	if (!event)
		return;
	xt_event_detach_command(event, true);
	xt_kept_timer_set(event, NULL, NULL);
	xt_stand_in_cancel(event);
	xt_event_remove(event);
}

ze_result_t xt_event_destroy(struct xt_call *call, ze_event_handle_t handle)
{
	struct xt_event *event = xt_event_find(handle);
	bool is_adopted = event && xt_event_leave_to_command(event);

	forget(handle);
	return is_adopted ? ZE_RESULT_SUCCESS : xt_call_forward(call);
}

ze_result_t xt_event_pool_destroy(struct xt_call *call, ze_event_pool_handle_t pool)
{
	for (ze_event_handle_t event; (event = xt_event_pool_leftover(pool));)
		forget(event);
	xt_event_pool_remove(pool);
	return xt_call_forward(call);
}
