#include "collector/level_zero/append.h"

#include <stdlib.h>

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/graphs.h"
#include "collector/level_zero/replay/mutable.h"
#include "collector/level_zero/timing/kept_timers.h"
#include "collector/level_zero/timing/methods.h"
#include "collector/level_zero/timing/recent.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "collector/level_zero/timing/timestamp_copies.h"
#include "common/inlining.h"

/* The driver's calls go deep enough to empty the processor's stack of return addresses, so each frame of ours
 * around them costs a misprediction. */
#define ONE_FRAME inline __attribute__((always_inline))

static inline void for_each_readable_wait(const struct xt_step *step, uint32_t count,
					  void (*visit)(struct xt_event *))
{
	for (uint32_t i = 0; i < count; i++) {
		struct xt_event *event = xt_event_find(step->waits[i]);

		if (event && xt_event_has_timestamps(event))
			visit(event);
	}
}

static ONE_FRAME ze_result_t forward_waiting(struct xt_call *call, const struct xt_step *step,
					     ze_event_handle_t *waits)
{
	uint32_t count = XT_SELDOM(step->wait_count && xt_timestamp_events_exist) ? step->wait_count : 0;
	ze_event_handle_t **argument =
		XT_USUALLY(waits == step->waits)
			? NULL
			: xt_argument_at(call, xt_functions[call->function].waits_offset);

	for_each_readable_wait(step, count, xt_event_enter);
	if (argument)
		*argument = waits;

	bool is_needed = xt_harvest_begin_blocking(); /* a synchronous queue or list waits in this call */
	ze_result_t result = xt_call_forward(call);

	xt_harvest_end_blocking(is_needed);
	if (argument)
		*argument = step->waits;
	for_each_readable_wait(step, count, xt_event_leave);
	return result;
}

ze_result_t xt_forward_waiting(struct xt_call *call, const struct xt_step *step)
{
	xt_stand_ins_end_for(step);
	return forward_waiting(call, step, step->waits);
}

static XT_RARE ze_result_t append_untracked(struct xt_call *call, const struct xt_step *step,
					    enum xt_loss loss)
{
	xt_stand_ins_end_for(step);
	if (step->resets)
		xt_stand_ins_hold_back(*(ze_command_list_handle_t *)call->args, xt_list_of(call),
				       xt_event_find(step->signal));

	ze_result_t result = xt_call_forward(call);

	if (step->is_command && !step->is_left_out && !(call->mode & XT_MODE_PAUSED) &&
	    result == ZE_RESULT_SUCCESS)
		xt_count_untracked(loss);
	return result;
}

/* Keeps the step from upsetting how earlier commands are timed: it may wait for an event that has a stand-in,
 * or erase one that was borrowed. */
static void protect_earlier_commands(struct xt_append *append)
{
	struct xt_step *step = append->step;
	struct xt_list *list = append->list;
	struct xt_event *event = append->event;

	if (XT_SELDOM(append->recording))
		xt_stand_ins_end_for(step);
	else
		append->waits = xt_stand_ins_admit(list, step);
	if (step->resets)
		xt_stand_ins_hold_back(xt_list_handle(list), list, event);
	if (XT_USUALLY(!event || !xt_event_has_timestamps(event)))
		return;
	if (append->recording)
		xt_recording_protect_timestamps(append->recording, list, step, event);
	else
		xt_timestamps_protect(list, step, event);
	atomic_store_explicit(&event->appended_to, append->recording ? append->recording->serial : 0,
			      memory_order_release);
}

static void decide_whether_to_time(const struct xt_append *append)
{
	struct xt_step *step = append->step;
	const struct xt_list *list = append->list;

	if (XT_SELDOM(list->next_is_mutable)) /* it may become another kernel */
		step->is_left_out = false;
	step->is_hidden = step->is_left_out && xt_kernels_are_measured;
	step->is_left_out &= !step->is_hidden;
	/* What is recorded during a pause may run after it. */
	step->is_left_out |=
		step->is_command &&
		(!list->is_wanted || (!append->recording && append->call->mode & XT_MODE_PAUSED));
	step->is_command &= !step->is_left_out;
	if (XT_SELDOM(step->is_command && !list->pool))
		step->loss = XT_LOST_DRIVER_ERROR;
}

static XT_RARE void take_query(const struct xt_append *append)
{
	struct xt_step *step = append->step;
	bool sets_up = !append->list->pool->queries;

	step->probe.query =
		xt_query_take(append->list, &step->work, append->recording && append->list->is_immediate);
	if (sets_up) {
		xt_call_begin_after(append->call, XT_SET_UP_METRICS);
		step->work.appended = append->call->start;
	}
}

static enum xt_loss take_probe(struct xt_append *append)
{
	struct xt_step *step = append->step;
	struct xt_list *list = append->list;
	enum xt_loss loss = append->method->prepare(append);

	if (XT_SELDOM(xt_metrics_are_on) && !loss && step->work.kind == XT_WORK_KERNEL && !step->is_hidden)
		take_query(append);
	if (XT_SELDOM(loss) || XT_USUALLY(!step->probe.query && !append->needs_done))
		return loss;
	step->probe.done = xt_timer_take(list->pool, &list->timers);
	if (!step->probe.done && append->needs_done)
		return XT_LOST_DRIVER_ERROR;
	if (!step->probe.done)
		xt_query_give_back(list->pool, &step->probe.query, &step->work);
	return XT_NOT_LOST;
}

static XT_RARE void release_probe(const struct xt_append *append)
{
	xt_pool_lock(append->list->pool);
	xt_probe_release(append->list->pool, &append->step->probe, true);
	xt_pool_unlock(append->list->pool);
	append->step->probe = (struct xt_probe){0};
}

/* Gives the append its method and the step its probe, or else the step a loss. */
static void prepare_timing(struct xt_append *append)
{
	struct xt_step *step = append->step;

	append->method = xt_method_for(append);
	if (XT_SELDOM(!append->method)) {
		step->loss = XT_LOST_UNKNOWN_HANDLE;
	} else if (XT_SELDOM(append->recording) && append->recording->pool != append->list->pool) {
		step->loss = XT_LOST_INSIDE_GRAPH;
	} else if ((step->loss = take_probe(append))) {
		append->method->withdraw(append);
		release_probe(append);
	}
	if (XT_SELDOM(step->loss))
		append->method = NULL;
}

static XT_RARE void give_up_timing(const struct xt_append *append, bool is_idle)
{
	append->step->loss = XT_LOST_DRIVER_ERROR;
	if (!append->command)
		return;
	xt_pool_lock(append->list->pool);
	if (append->command->base.pending.is_unfinished)
		xt_command_lose(append->command, XT_LOST_DRIVER_ERROR, is_idle);
	xt_pool_unlock(append->list->pool);
}

/* The call may have failed only because of the timer, so the program gets the answer to its own call. */
static XT_RARE ze_result_t retry_untouched(const struct xt_append *append, ze_result_t result)
{
	struct xt_step *step = append->step;

	if (step->probe.query)
		xt_query_end(step->probe.query, xt_list_handle(append->list), NULL);
	append->method->withdraw(append);
	if (step->probe.timer && result != ZE_RESULT_ERROR_DEVICE_LOST)
		result = forward_waiting(append->call, step, append->waits);
	if (append->recording && result != ZE_RESULT_SUCCESS && !step->probe.query)
		release_probe(append);
	give_up_timing(append, !step->probe.query);
	return result;
}

/* The program's event is signalled last, so that whoever has seen it finds all of the tracer's commands over.
 */
static ONE_FRAME ze_result_t forward_timed(const struct xt_append *append)
{
	const struct xt_step *step = append->step;
	const struct xt_probe *probe = &step->probe;
	ze_event_handle_t *signal =
		xt_argument_at(append->call, xt_functions[append->call->function].signal_offset);

	if (XT_SELDOM(probe->query))
		xt_query_begin(probe->query, append->list, step->wait_count, step->waits);
	if (XT_USUALLY(probe->timer))
		*signal = probe->timer->event;

	ze_result_t result = forward_waiting(append->call, step, append->waits);

	*signal = step->signal;
	if (result != ZE_RESULT_SUCCESS)
		return retry_untouched(append, result);
	if (XT_SELDOM(probe->done) &&
	    !(probe->query && xt_query_end(probe->query, xt_list_handle(append->list), probe->done->event)) &&
	    xt_append_signal_behind(append, probe->done->event) != ZE_RESULT_SUCCESS)
		give_up_timing(append, false);
	return append->method->complete(append);
}

static XT_RARE void add_to_recording(const struct xt_append *append)
{
	const struct xt_step *step = append->step;

	if (!step->is_command && !step->signal && !step->wait_count)
		return;
	/* A counter-based event forgets its last signal as soon as the next one is appended. */
	if (append->event && xt_event_is_counter(append->event))
		xt_kept_timer_set(append->event, NULL, NULL);
	if (!xt_recording_add(append->recording, step)) {
		if (step->is_command)
			xt_count_untracked(XT_LOST_OUT_OF_MEMORY);
		return;
	}
	if (append->list->is_closed) {
		append->recording->late_count++;
		append->recording->revision++;
	}
	xt_mutable_on_append(append->list, step);
}

XT_ONE_PIECE ze_result_t xt_append_step(struct xt_call *call, struct xt_step *step)
{
	struct xt_list *list = xt_list_of(call);

	if (!list)
		return append_untracked(call, step, XT_LOST_UNKNOWN_HANDLE);
	if (XT_SELDOM(!list->is_immediate && !list->recording))
		list->recording = xt_recording_create(list->pool, list->ordinal);

	struct xt_append append = {
		.call = call,
		.step = step,
		.list = list,
		.recording =
			XT_USUALLY(list->is_immediate) ? xt_graph_capture_of(list, step) : list->recording,
		.event = xt_event_find(step->signal),
		.waits = step->waits,
	};

	if (!append.recording && (!list->is_immediate || (list->is_wanted && !list->stream)))
		return append_untracked(call, step,
					list->pool ? XT_LOST_OUT_OF_MEMORY : XT_LOST_DRIVER_ERROR);
	if (append.event)
		xt_event_anticipate(&list->last_signal, append.event);
	/* The driver may make a copy on the CPU, or give it or a fill to another engine. */
	step->may_overtake =
		(step->work.kind == XT_WORK_COPY || (step->work.kind == XT_WORK_FILL && list->may_offload)) &&
		(append.recording || list->sequence.awaited.count);
	if (step->signal || step->wait_count)
		protect_earlier_commands(&append);
	decide_whether_to_time(&append);
	if (XT_USUALLY(step->is_command && !step->loss))
		prepare_timing(&append);
	if (XT_USUALLY(!append.recording))
		append.command = xt_submit_step(&(struct xt_destination){call, list->stream, &list->sequence},
						step, NULL);

	ze_result_t result = XT_USUALLY(append.method) ? forward_timed(&append)
						       : forward_waiting(call, step, append.waits);

	if (result != ZE_RESULT_SUCCESS)
		xt_submission_cancel(call);
	else if (append.recording)
		add_to_recording(&append);
	else if (XT_USUALLY(append.command && !step->probe.query))
		xt_recent_add(&list->recent, append.command);
	return result;
}

ze_result_t xt_append_timestamp_query(struct xt_call *call, uint32_t count, ze_event_handle_t **events)
{
	struct xt_list *list = xt_list_of(call);
	struct xt_step step;
	ze_event_handle_t *given = *events,
			  *holders = list && given && count ? calloc(count, sizeof(ze_event_handle_t)) : NULL;

	xt_step_init(&step, call);
	for (uint32_t i = 0; holders && i < count; i++)
		holders[i] = xt_kept_timer_hold(&list->held, given[i]);
	if (holders)
		*events = holders;

	ze_result_t result = xt_append_step(call, &step);

	if (list && list->stream && !list->capture)
		xt_kept_timers_pass_on(&list->held, list->pool, &list->sequence.awaited);
	*events = given;
	free(holders);
	return result;
}

enum xt_memory_kind xt_memory_kind_of(const struct xt_call *call, ze_context_handle_t context,
				      const void *address)
{
	const struct xt_list *list = xt_list_of(call);
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};

	if (!list || !list->pool || !address ||
	    !XT_TRY(zeMemGetAllocProperties, context ? context : list->pool->context, address, &properties,
		    NULL))
		return XT_MEMORY_PAGEABLE;
	switch (properties.type) {
	case ZE_MEMORY_TYPE_UNKNOWN:
		return XT_MEMORY_PAGEABLE;
	case ZE_MEMORY_TYPE_DEVICE:
		return XT_MEMORY_DEVICE;
	case ZE_MEMORY_TYPE_SHARED:
		return XT_MEMORY_SHARED;
	default:
		return XT_MEMORY_PINNED;
	}
}
