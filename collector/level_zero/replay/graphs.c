#include "collector/level_zero/replay/graphs.h"

#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/retirement.h"
#include "collector/level_zero/replay/runs.h"
#include "common/inlining.h"
#include "common/process_state.h"

/* What the driver's experimental functions answer in place of ZE_RESULT_QUERY_FALSE. */
#define EXPERIMENTAL_QUERY_FALSE 0x7fff0001

struct graph {
	struct xt_handle handle;
	struct xt_recording *recording;
};

/* Found by its recording's serial number. */
struct capture {
	struct xt_handle handle;
	struct xt_recording *recording;
	ze_graph_handle_t graph;
	enum xt_function_id is_enabled;
};

static struct xt_handle_map graphs XT_PROCESS_STATE, captures XT_PROCESS_STATE;
static atomic_uint open_captures XT_PROCESS_STATE;

static struct capture *find_capture(uint64_t serial)
{
	return xt_handle_map_find(&captures, (void *)serial);
}

void xt_graph_capture_begin(ze_command_list_handle_t handle, ze_graph_handle_t graph,
			    enum xt_function_id is_enabled)
{
	struct xt_list *list = xt_list_find(handle);
	struct xt_recording *recording = list ? xt_recording_create(list->pool, list->ordinal) : NULL;
	struct capture *capture = recording ? xt_handle_map_claim(&captures, sizeof *capture) : NULL;

	if (!capture) {
		xt_recording_release(recording);
		return;
	}
	if (list->pool)
		xt_driver_require(list->pool->device->info.driver, is_enabled);
	capture->recording = recording;
	capture->graph = graph;
	capture->is_enabled = is_enabled;
	list->capture = recording->serial;
	list->began_capture = true;
	xt_handle_map_publish(&captures, capture, (void *)recording->serial);
	open_captures++;
}

/* Takes over a hold on the recording. */
static void add_graph(const void *handle, struct xt_recording *recording)
{
	struct graph *graph = handle ? xt_handle_map_claim(&graphs, sizeof *graph) : NULL;

	if (!graph) {
		xt_recording_release(recording);
		return;
	}
	graph->recording = recording;
	xt_handle_map_publish(&graphs, graph, handle);
}

/* A list leaves a capture when its branch is joined, or while the capture is paused, and only the driver
 * knows. */
static bool is_capturing(const struct xt_list *list, const struct capture *capture)
{
	ze_result_t (*is_enabled)(ze_command_list_handle_t) = xt_driver_table[capture->is_enabled];
	uint32_t answer = is_enabled(xt_list_handle(list));

	return answer != ZE_RESULT_QUERY_FALSE && answer != EXPERIMENTAL_QUERY_FALSE;
}

ze_result_t xt_graph_capture_end(struct xt_call *call, ze_command_list_handle_t handle,
				 ze_graph_handle_t *graph)
{
	struct xt_list *list = xt_list_find(handle);
	struct capture *capture = list ? find_capture(list->capture) : NULL;

	if (!capture || !list->began_capture)
		return xt_call_forward(call);

	struct xt_recording *recording = capture->recording;
	ze_graph_handle_t given = capture->graph;

	xt_recording_end(recording, list);

	ze_result_t result = xt_call_forward(call);

	if (result != ZE_RESULT_SUCCESS && is_capturing(list, capture)) {
		xt_runs_give_up(recording, XT_LOST_INSIDE_GRAPH); /* more may now come behind its end */
		return result;
	}
	xt_handle_map_remove(&captures, (void *)recording->serial);
	open_captures--;
	add_graph(result != ZE_RESULT_SUCCESS ? NULL : graph ? *graph : given, recording);
	return result;
}

static struct capture *capture_to_join(const struct xt_step *step)
{
	for (uint32_t i = 0; i < step->wait_count; i++) {
		const struct xt_event *event = xt_event_find(step->waits[i]);
		struct capture *capture = event ? find_capture(event->capture) : NULL;

		if (capture && !(event->counter_flags & ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL))
			return capture;
	}
	return NULL;
}

static XT_RARE struct xt_recording *open_capture_of(struct xt_list *list, const struct xt_step *step)
{
	struct capture *capture = find_capture(list->capture);
	struct xt_event *signal = xt_event_find(step->signal);

	if (!capture || !is_capturing(list, capture))
		capture = capture_to_join(step);
	if (signal)
		signal->capture = capture ? capture->recording->serial : 0;
	if (!capture)
		return NULL;
	list->began_capture &= list->capture == capture->recording->serial;
	list->capture = capture->recording->serial;
	return capture->recording;
}

struct xt_recording *xt_graph_capture_of(struct xt_list *list, const struct xt_step *step)
{
	return atomic_load_explicit(&open_captures, memory_order_relaxed) ? open_capture_of(list, step)
									  : NULL;
}

struct xt_recording *xt_graph_recording(const void *handle)
{
	const struct graph *graph = xt_handle_map_find(&graphs, handle);

	return graph ? graph->recording : NULL;
}

ze_result_t xt_graph_instantiate(struct xt_call *call, ze_graph_handle_t graph,
				 ze_executable_graph_handle_t *executable)
{
	struct xt_recording *recording = xt_graph_recording(graph);

	xt_runs_catch_up(recording);

	ze_result_t result = xt_call_forward(call);

	if (recording && result == ZE_RESULT_SUCCESS) {
		xt_runs_untie(recording);
		recording->holders++;
		recording->instances++;
		add_graph(*executable, recording);
	}
	return result;
}

ze_result_t xt_graph_destroy(struct xt_call *call, const void *graph)
{
	struct xt_recording *recording = xt_graph_recording(graph);

	xt_runs_catch_up(recording);
	xt_handle_map_remove(&graphs, graph);

	ze_result_t result = xt_call_forward(call);

	xt_recording_release(recording);
	return result;
}
