#include "collector/level_zero/replay_calls.h"

#include <stdlib.h>

#include "collector/level_zero/append.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/graphs.h"
#include "collector/level_zero/replay/runs.h"

enum { FEW_LISTS = 64 };

static struct xt_recording *recording_of(ze_command_list_handle_t handle)
{
	const struct xt_list *list = xt_list_find(handle);

	return list ? list->recording : NULL;
}

static void cancel(struct xt_call *call, struct xt_recording *recording)
{
	if (recording && recording->pool)
		xt_runs_cancel(recording, call->submission.correlation);
}

/* On an immediate list, the call's own waits come before the recordings and its signal behind them. */
static void submit_waits(const struct xt_destination *to, const struct xt_step *step)
{
	xt_submit_step(to, &(struct xt_step){.wait_count = step->wait_count, .waits = step->waits}, NULL);
}

static void submit_signal(const struct xt_destination *to, const struct xt_step *step)
{
	xt_submit_step(to, &(struct xt_step){.signal = step->signal}, NULL);
}

static ze_result_t replay_lists(const struct xt_destination *to, uint32_t *count,
				ze_command_list_handle_t **lists)
{
	struct xt_call *call = to->call;
	struct xt_step step;
	ze_command_list_handle_t *given = *lists;
	uint32_t given_count = *count, total = 0;
	ze_command_list_handle_t few[FEW_LISTS];
	ze_command_list_handle_t *all =
		given_count <= FEW_LISTS / 2 || !given ? few : calloc(given_count, 2 * sizeof(void *));

	xt_step_init(&step, call);
	if (!given || !all)
		return xt_call_forward(call);
	submit_waits(to, &step);
	for (uint32_t i = 0; i < given_count; i++) {
		struct xt_recording *recording = recording_of(given[i]);
		ze_command_list_handle_t readback = recording ? xt_run_submit(to, recording) : NULL;

		if (readback)
			all[total++] = readback;
		all[total++] = given[i];
	}
	submit_signal(to, &step);
	if (total != given_count) {
		*count = total;
		*lists = all;
	}

	ze_result_t result = xt_forward_waiting(call, &step);

	*count = given_count;
	*lists = given;
	if (all != few)
		free(all);
	if (result != ZE_RESULT_SUCCESS) {
		xt_submission_cancel(call);
		for (uint32_t i = 0; i < given_count; i++)
			cancel(call, recording_of(given[i]));
	}
	return result;
}

ze_result_t xt_replay_on_queue(struct xt_call *call, ze_command_queue_handle_t handle, uint32_t *count,
			       ze_command_list_handle_t **lists)
{
	const struct xt_queue *queue = xt_queue_find(handle);
	struct xt_sequence sequence = {.waits = call->thread->waits};

	if (!queue)
		return xt_call_forward(call);
	sequence.waits.count = 0;

	ze_result_t result =
		replay_lists(&(struct xt_destination){call, queue->stream, &sequence}, count, lists);

	call->thread->waits = sequence.waits;
	return result;
}

/* A recording that is captured into a graph signals its timers whenever the graph runs, unseen. */
static ze_result_t replay_in_graph(struct xt_call *call, struct xt_step *step)
{
	step->is_command = true;
	step->work.kind = XT_WORK_KERNEL;
	step->loss = XT_LOST_INSIDE_GRAPH;
	return xt_append_step(call, step);
}

ze_result_t xt_replay_on_list(struct xt_call *call, uint32_t *count, ze_command_list_handle_t **lists)
{
	struct xt_list *list = xt_list_of(call);
	struct xt_step step;

	xt_step_init(&step, call);
	if (!list || !list->is_immediate)
		return xt_call_forward(call);
	if (!xt_graph_capture_of(list, &step))
		return replay_lists(&(struct xt_destination){call, list->stream, &list->sequence}, count,
				    lists);
	for (uint32_t i = 0; *lists && i < *count; i++)
		xt_runs_give_up(recording_of((*lists)[i]), XT_LOST_INSIDE_GRAPH);
	return replay_in_graph(call, &step);
}

static void append_readback(struct xt_list *list, struct xt_recording *recording,
			    ze_command_list_handle_t readback, const struct xt_step *step)
{
	ze_command_list_handle_t handle = xt_list_handle(list);

	if (!xt_driver_require(list->pool->device->info.driver,
			       XT_zeCommandListImmediateAppendCommandListsExp) ||
	    !XT_TRY(zeCommandListImmediateAppendCommandListsExp, handle, 1, &readback, NULL, step->wait_count,
		    step->waits))
		xt_runs_give_up(recording, XT_LOST_REPLAY_OVERLAP);
}

ze_result_t xt_replay_graph(struct xt_call *call, ze_executable_graph_handle_t graph)
{
	struct xt_list *list = xt_list_of(call);
	struct xt_recording *recording = xt_graph_recording(graph);
	struct xt_step step;

	xt_step_init(&step, call);
	if (!list || !recording)
		return xt_append_step(call, &step);
	if (!list->is_immediate || xt_graph_capture_of(list, &step)) {
		xt_runs_give_up(recording, XT_LOST_INSIDE_GRAPH);
		return replay_in_graph(call, &step);
	}

	struct xt_destination to = {call, list->stream, &list->sequence};

	submit_waits(&to, &step);

	ze_command_list_handle_t readback = xt_run_submit(&to, recording);

	if (readback)
		append_readback(list, recording, readback, &step);
	submit_signal(&to, &step);

	ze_result_t result = xt_forward_waiting(call, &step);

	if (result == ZE_RESULT_SUCCESS)
		return result;
	xt_submission_cancel(call);
	if (readback) /* which is on its way, and cannot be taken back */
		xt_runs_give_up(recording, XT_LOST_DRIVER_ERROR);
	else
		cancel(call, recording);
	return result;
}
