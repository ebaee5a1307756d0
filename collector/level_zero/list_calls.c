#include "collector/level_zero/list_calls.h"

#include <stdlib.h>

#include "collector/core/harvest.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/retirement.h"
#include "collector/level_zero/replay/runs.h"
#include "collector/level_zero/timing/kept_timers.h"

void xt_list_close(ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (!list || list->is_immediate)
		return;
	list->is_closed = true;
	if (list->recording)
		list->recording->late_count = 0;
	xt_recording_end(list->recording, list);
}

ze_result_t xt_list_reset(struct xt_call *call, ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (list)
		xt_runs_catch_up(list->recording);

	ze_result_t result = xt_call_forward(call);

	if (list && !list->is_immediate && result == ZE_RESULT_SUCCESS) {
		xt_recording_release(list->recording);
		xt_kept_timers_release(&list->held, true);
		list->recording = NULL;
		list->is_closed = list->next_is_mutable = false;
	}
	return result;
}

/* An event keeps a pointer into the immediate list that signals it, and the driver writes through that
 * pointer when the event is first found signalled. So all must be read while the list exists. The wait is one
 * that the driver itself is about to make. */
static void drain_immediate(const struct xt_list *list)
{
	if (!list->stream || list->pool->is_closed)
		return;

	bool is_needed = xt_harvest_begin_blocking();

	if (xt_driver_require(list->pool->device->info.driver, XT_zeCommandListHostSynchronize))
		XT_ZE(zeCommandListHostSynchronize)(xt_list_handle(list), UINT64_MAX);
	xt_harvest_end_blocking(is_needed);
	xt_harvest_await_drained(list->stream);
}

static void release_awaited(struct xt_list *list)
{
	if (!list->sequence.awaited.count)
		return;
	xt_pool_lock(list->pool);
	xt_timers_release(list->pool, &list->sequence.awaited, true);
	xt_pool_unlock(list->pool);
}

/* The record is gone before the driver can give the handle to another thread. */
ze_result_t xt_list_destroy(struct xt_call *call, ze_command_list_handle_t handle)
{
	struct xt_list *list = xt_list_find(handle);

	if (!list)
		return xt_call_forward(call);

	struct xt_recording *recording = list->recording;
	struct xt_held_timers held = list->held;
	bool was_captured = list->capture;

	xt_runs_catch_up(list->recording);
	drain_immediate(list);
	release_awaited(list);
	xt_harvest_end_stream(list->stream, call->thread->commands);
	if (list->pool)
		xt_timers_return(list->pool, &list->timers);
	xt_pool_release(list->pool);
	list->held = (struct xt_held_timers){0};
	xt_list_remove(handle);

	ze_result_t result = xt_call_forward(call);

	xt_recording_release(recording);
	xt_kept_timers_release(&held, !was_captured);
	free(held.items);
	return result;
}

void xt_context_close(ze_context_handle_t context)
{
	struct xt_pool *pool = xt_pool_detach(context);

	if (pool)
		xt_harvest_catch_up();
	for (; pool; pool = xt_pool_detach(context)) {
		xt_pool_close(pool);
		xt_metrics_close_pool(pool);
		xt_pool_release(pool);
	}
}
