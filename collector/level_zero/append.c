#include "collector/level_zero/append.h"

#include <stdlib.h>

#include "collector/core/harvest.h"
#include "collector/core/modes.h"
#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/metrics/set_up.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/graphs.h"
#include "collector/level_zero/replay/mutable.h"
#include "collector/level_zero/timing/methods.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "collector/level_zero/timing/timestamp_copies.h"

/* The driver's calls go deep enough to empty the processor's stack of return addresses, so each frame of ours
 * around them costs a misprediction. */
#define ONE_FRAME inline __attribute__((always_inline))

struct append {
	struct xt_call *call;
	struct xt_step *step;
	struct xt_list *list;
	struct xt_recording *recording; /* NULL if the step runs at once */
	struct xt_event *event;
	struct xt_command *command;
	ze_event_handle_t *waits; /* as the driver is to get them */
};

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
	uint32_t count = step->wait_count && xt_timestamp_events_exist ? step->wait_count : 0;
	ze_event_handle_t **argument =
		waits == step->waits ? NULL : xt_argument_at(call, xt_functions[call->function].waits_offset);

	for_each_readable_wait(step, count, xt_event_enter);
	if (argument)
		*argument = waits;

	bool is_recalled = xt_harvest_recall(); /* a synchronous queue or list waits in this call */
	ze_result_t result = xt_call_forward(call);

	xt_harvest_dismiss(is_recalled);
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

static void release_probe(const struct append *append)
{
	struct xt_pool *pool = append->list->pool;

	pthread_mutex_lock(&pool->device->lock);
	xt_probe_release(pool, &append->step->probe, true);
	pthread_mutex_unlock(&pool->device->lock);
	append->step->probe = (struct xt_probe){0};
	append->step->is_twinned = false;
}

static void take_query(const struct append *append, bool in_graph)
{
	struct xt_step *step = append->step;
	bool sets_up = !append->list->pool->queries;

	step->probe.query = xt_query_take(append->list, &step->work, in_graph);
	if (sets_up) {
		xt_set_up_precedes(append->call);
		step->work.appended = append->call->start;
	}
}

static enum xt_loss take_probe(const struct append *append, enum xt_treatment treatment)
{
	struct xt_step *step = append->step;
	struct xt_list *list = append->list;
	struct xt_probe *probe = &step->probe;
	bool in_graph = append->recording && list->is_immediate;

	step->borrows = treatment == XT_BORROW;
	step->is_twinned = treatment == XT_TWIN || (treatment == XT_SWAP && step->prints);
	if (!step->borrows) {
		bool may_offload = (step->work.kind == XT_WORK_COPY || step->work.kind == XT_WORK_FILL) &&
				   list->is_in_order && !list->is_copy_engine && !append->recording;

		probe->timer = may_offload && list->pool->device->info.tiles > 1
				       ? xt_timer_take_convertible(list->pool, &list->timers)
				       : xt_timer_take_scoped(
						 list->pool, &list->timers,
						 xt_timer_scope_of(step, append->event, list, treatment));
		if (!probe->timer)
			return XT_LOST_DRIVER_ERROR;
		probe->timer->holds_printf = step->prints;
	}
	if (step->work.kind == XT_WORK_KERNEL && xt_metrics_are_on && !step->is_hidden)
		take_query(append, in_graph);

	/* A recording decides anew for each run whether a borrowed event can be polled. */
	bool cannot_poll = step->borrows ? !append->recording && (step->prints || append->event->is_stale)
					 : step->prints;

	if (probe->query || cannot_poll) {
		probe->done = xt_timer_take(list->pool, &list->timers);
		if (!probe->done && cannot_poll)
			return XT_LOST_DRIVER_ERROR;
		if (!probe->done)
			xt_query_give_back(list->pool, &probe->query, &step->work);
	}
	return XT_NOT_LOST;
}

static void equip(const struct append *append)
{
	struct xt_step *step = append->step;
	struct xt_list *list = append->list;
	enum xt_treatment treatment = xt_treatment_of(step, append->event, list, append->recording);

	if (treatment == XT_LEAVE)
		step->loss = XT_LOST_UNKNOWN_HANDLE;
	else if (treatment == XT_SWAP && list->next_is_mutable && list->next_may_change_signal)
		step->loss =
			XT_LOST_MUTABLE_EVENT; /* the command that forwards the signal could not be changed */
	else if (append->recording && append->recording->pool != list->pool)
		step->loss = XT_LOST_INSIDE_GRAPH;
	else if ((step->loss = take_probe(append, treatment)))
		release_probe(append);
	else if (treatment == XT_STAND_IN)
		step->has_stand_in = xt_stand_in_begin(append->event, list->pool);
}

static void abandon(const struct append *append, bool is_idle)
{
	struct xt_device *device = append->list->pool->device;

	append->step->loss = XT_LOST_DRIVER_ERROR;
	if (!append->command)
		return;
	pthread_mutex_lock(&device->lock);
	if (append->command->pending.is_unfinished)
		xt_command_lose(append->command, XT_LOST_DRIVER_ERROR, is_idle);
	pthread_mutex_unlock(&device->lock);
}

static ONE_FRAME ze_result_t forward_with_timer(const struct append *append)
{
	const struct xt_step *step = append->step;

	if (!step->probe.timer)
		return forward_waiting(append->call, step, append->waits);

	ze_event_handle_t *signal =
		xt_argument_at(append->call, xt_functions[append->call->function].signal_offset);

	*signal = step->probe.timer->event;

	ze_result_t result = forward_waiting(append->call, step, append->waits);

	*signal = step->signal;
	return result;
}

/* The call may have failed only because of the timer, so the program gets the answer to its own call. */
static ze_result_t retry_untouched(const struct append *append, ze_result_t result)
{
	struct xt_step *step = append->step;

	if (step->probe.query)
		xt_query_end(step->probe.query, xt_list_handle(append->list), NULL);
	if (step->is_twinned && !append->recording)
		xt_twin_set(append->event, NULL, NULL);
	step->is_twinned = false;
	if (step->probe.timer && result != ZE_RESULT_ERROR_DEVICE_LOST)
		result = forward_waiting(append->call, step, append->waits);
	if (append->recording && result != ZE_RESULT_SUCCESS && !step->probe.query)
		release_probe(append);
	abandon(append, !step->probe.query);
	return result;
}

/* The driver makes a small copy on the CPU and signals its event at once. On an out-of-order list, a signal
 * from the device would come only behind earlier work, which may be waiting for the program. */
static bool signal_finished_copy(const struct append *append)
{
	const struct xt_step *step = append->step;

	return step->work.kind == XT_WORK_COPY && !append->recording && !append->list->is_in_order &&
	       xt_event_poll(step->probe.timer->event) == ZE_RESULT_SUCCESS &&
	       XT_ZE(zeEventHostSignal)(step->signal) == ZE_RESULT_SUCCESS;
}

/* The program's event is signalled last, so that whoever has seen it finds all of the tracer's commands over.
 */
static ONE_FRAME ze_result_t forward_probed(const struct append *append)
{
	const struct xt_step *step = append->step;
	const struct xt_probe *probe = &step->probe;
	ze_command_list_handle_t list = xt_list_handle(append->list);

	if (probe->query)
		xt_query_begin(probe->query, append->list, step->wait_count, step->waits);

	ze_result_t result = forward_with_timer(append);

	if (result != ZE_RESULT_SUCCESS)
		return retry_untouched(append, result);
	if (probe->done && !(probe->query && xt_query_end(probe->query, list, probe->done->event)) &&
	    xt_list_signal_behind(append->list, append->recording, probe->done->event) != ZE_RESULT_SUCCESS)
		abandon(append, false);
	return probe->timer && step->signal && !step->has_stand_in && !signal_finished_copy(append)
		       ? xt_list_signal_behind(append->list, append->recording, step->signal)
		       : result;
}

static ONE_FRAME ze_result_t forward(const struct append *append)
{
	const struct xt_step *step = append->step;

	return step->is_command && !step->loss ? forward_probed(append)
					       : forward_waiting(append->call, step, append->waits);
}

static ONE_FRAME ze_result_t append_now(struct append *append)
{
	struct xt_list *list = append->list;
	struct xt_step *step = append->step;
	struct xt_destination to = {append->call, list->stream, &list->sequence};

	append->command = xt_submit_step(&to, step);
	if (step->has_stand_in && !append->command) {
		xt_stand_in_launched(append->event, NULL);
		step->has_stand_in = false;
	}

	ze_result_t result = forward(append);

	if (step->has_stand_in)
		xt_stand_in_launched(append->event, step->loss ? NULL : append->command);
	if (result != ZE_RESULT_SUCCESS)
		xt_submission_cancel(append->call);
	else if (append->command && !step->probe.query)
		xt_recent_add(&list->recent, append->command);
	return result;
}

static ze_result_t record(struct append *append)
{
	const struct xt_step *step = append->step;
	ze_result_t result = forward(append);

	if (result != ZE_RESULT_SUCCESS || !(step->is_command || step->signal || step->wait_count))
		return result;
	/* A counter-based event forgets its last signal as soon as the next one is appended. */
	if (append->event && xt_event_is_counter(append->event))
		xt_twin_set(append->event, NULL, NULL);
	if (!xt_recording_add(append->recording, step)) {
		if (step->is_command)
			xt_count_untracked(XT_LOST_OUT_OF_MEMORY);
		return result;
	}
	if (append->list->is_closed) {
		append->recording->late_count++;
		append->recording->revision++;
	}
	xt_mutable_on_append(append->list, step);
	return result;
}

/* `at_once` is the list, if it is known and runs the step at once. */
static ze_event_handle_t *admit(struct xt_call *call, const struct xt_step *step, struct xt_list *at_once)
{
	ze_event_handle_t *waits = step->waits;

	if (at_once)
		waits = xt_stand_ins_admit(call->thread, at_once, step);
	else
		xt_stand_ins_end_for(step);
	if (step->resets)
		xt_stand_ins_hold_back(*(ze_command_list_handle_t *)call->args, xt_list_of(call),
				       xt_event_find(step->signal));
	return waits;
}

static ze_result_t append_untracked(struct xt_call *call, const struct xt_step *step, enum xt_loss loss)
{
	admit(call, step, NULL);

	ze_result_t result = xt_call_forward(call);

	if (step->is_command && !step->is_left_out && !(call->mode & XT_MODE_PAUSED) &&
	    result == ZE_RESULT_SUCCESS)
		xt_count_untracked(loss);
	return result;
}

ze_result_t xt_append_step(struct xt_call *call, struct xt_step *step)
{
	struct xt_list *list = xt_list_of(call);

	if (!list)
		return append_untracked(call, step, XT_LOST_UNKNOWN_HANDLE);
	if (!list->is_immediate && !list->recording)
		list->recording = xt_recording_create(list->pool, list->ordinal);

	struct append append = {
		.call = call,
		.step = step,
		.list = list,
		.recording = list->is_immediate ? xt_graph_capture_of(list, step) : list->recording,
		.event = xt_event_find(step->signal),
	};

	if (!append.recording && (!list->is_immediate || (list->is_wanted && !list->stream)))
		return append_untracked(call, step,
					list->pool ? XT_LOST_OUT_OF_MEMORY : XT_LOST_DRIVER_ERROR);
	if (append.event)
		xt_event_anticipate(&call->thread->last_signal, append.event);
	/* The driver may make a copy on the CPU, or give it or a fill to another engine. */
	step->may_overtake =
		(step->work.kind == XT_WORK_COPY || (step->work.kind == XT_WORK_FILL && list->may_offload)) &&
		(append.recording || list->sequence.awaited.count);
	append.waits = step->signal || step->wait_count ? admit(call, step, append.recording ? NULL : list)
							: step->waits;
	if (append.event && xt_event_has_timestamps(append.event)) {
		xt_rescue(list, append.recording, step, append.event);
		append.event->appended_to = append.recording ? append.recording->serial : 0;
	}
	if (list->next_is_mutable) /* it may become another kernel */
		step->is_left_out = false;
	step->is_hidden = step->is_left_out && xt_metrics_are_on && xt_overlaps_are_sought();
	step->is_left_out &= !step->is_hidden;
	/* What is recorded during a pause may run after it. */
	step->is_left_out |=
		step->is_command && (!list->is_wanted || (!append.recording && call->mode & XT_MODE_PAUSED));
	step->is_command &= !step->is_left_out;
	if (step->is_command && !list->pool)
		step->loss = XT_LOST_DRIVER_ERROR;
	if (step->is_command && !step->loss)
		equip(&append);
	return append.recording ? record(&append) : append_now(&append);
}

ze_result_t xt_append_timestamp_query(struct xt_call *call, uint32_t count, ze_event_handle_t **events)
{
	struct xt_list *list = xt_list_of(call);
	struct xt_step step;
	ze_event_handle_t *given = *events,
			  *holders = list && given && count ? calloc(count, sizeof(ze_event_handle_t)) : NULL;

	xt_step_init(&step, call);
	for (uint32_t i = 0; holders && i < count; i++)
		holders[i] = xt_twin_hold(&list->held, given[i]);
	if (holders)
		*events = holders;

	ze_result_t result = xt_append_step(call, &step);

	if (list && list->stream && !list->capture)
		xt_twins_pass_on(&list->held, list->pool, &list->sequence.awaited);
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
