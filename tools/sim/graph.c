/* Graph capture and replay. A graph is its commands in the order of capture, which respects every dependency
 * among them, so a replay runs them all on the list that it is appended to. */
#include "graph.h"

#include <stdlib.h>

#include "event.h"
#include "intel.h"

struct sim_graph {
	struct sim_object object;
	struct sim_commands commands;
	uint64_t capture; /* nonzero while lists capture into it */
	bool made_by_program;
	bool valid;
	struct sim_ref primary;
	struct sim_ref *forks;
	size_t fork_count;
	struct sim_graph *next_capturing;
};

struct sim_executable_graph {
	struct sim_object object;
	struct sim_commands commands;
	struct sim_ref source;
};

static struct sim_graph *capturing_graphs;
static uint64_t last_capture;

static struct sim_graph *find_capture(uint64_t capture)
{
	struct sim_graph *graph = capturing_graphs;

	while (graph && graph->capture != capture)
		graph = graph->next_capturing;
	return graph;
}

ze_result_t sim_graph_follow_waits(struct sim_list *list, const struct sim_command *command)
{
	for (uint32_t i = 0; i < command->wait_count && capturing_graphs; i++) {
		const struct sim_event *event = sim_ref_get(command->waits[i].event);
		struct sim_graph *graph = event ? find_capture(event->captured.capture) : NULL;

		if (!graph)
			continue;
		struct sim_list *source = sim_ref_get(event->captured.list);

		if (!sim_ref_get(list->graph)) {
			list->graph = sim_ref_to(graph);
			graph->forks =
				sim_resize(graph->forks, (graph->fork_count + 1) * sizeof(*graph->forks));
			graph->forks[graph->fork_count++] = sim_ref_to(list);
		} else if (sim_ref_get(list->graph) != graph) {
			return ZE_RESULT_ERROR_GRAPH_CAPTURE_MERGE_ATTEMPT;
		}
		if (source && source != list && source->last_captured == event->captured.position)
			source->joined = true;
	}
	return ZE_RESULT_SUCCESS;
}

bool sim_graph_capture(struct sim_list *list, struct sim_command *command)
{
	struct sim_graph *graph = sim_ref_get(list->graph);
	struct sim_event *signal = sim_ref_get(command->signal.event);

	if (!graph)
		return false;
	list->last_captured = graph->commands.count;
	list->joined = false;
	if (signal)
		signal->captured =
			(struct sim_capture_mark){graph->capture, sim_ref_to(list), list->last_captured};
	command->from_in_order_immediate = false;
	sim_commands_add(&graph->commands, command);
	return true;
}

/* Releases the graph's lists. The graph is valid if every fork was joined. */
static void stop_capture(struct sim_graph *graph)
{
	struct sim_list *primary = sim_ref_get(graph->primary);
	struct sim_graph **link = &capturing_graphs;

	while (*link != graph)
		link = &(*link)->next_capturing;
	*link = graph->next_capturing;
	graph->capture = 0;
	graph->valid = true;
	if (primary)
		primary->graph = sim_ref_to(NULL);
	for (size_t i = 0; i < graph->fork_count; i++) {
		struct sim_list *fork = sim_ref_get(graph->forks[i]);

		graph->valid &= fork && fork->joined;
		if (fork)
			fork->graph = sim_ref_to(NULL);
	}
	graph->fork_count = 0;
}

static ze_result_t create(ze_context_handle_t handle, const void *chain, ze_graph_handle_t *created)
{
	SIM_GET(context, context, handle);
	if (chain || !created)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_graph *graph = SIM_NEW(graph, context);

	graph->made_by_program = true;
	*created = (ze_graph_handle_t)graph;
	return ZE_RESULT_SUCCESS;
}

static void start_capture(struct sim_list *list, struct sim_graph *graph)
{
	graph->capture = ++last_capture;
	graph->primary = sim_ref_to(list);
	graph->next_capturing = capturing_graphs;
	capturing_graphs = graph;
	list->graph = sim_ref_to(graph);
}

static ze_result_t begin_capture(ze_command_list_handle_t handle, const void *chain)
{
	SIM_GET(list, list, handle);
	if (chain || sim_ref_get(list->graph) || !list->queue ||
	    list->queue->desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	start_capture(list, SIM_NEW(graph, list->object.context.object));
	return ZE_RESULT_SUCCESS;
}

static ze_result_t begin_capture_into(ze_command_list_handle_t list_handle, ze_graph_handle_t graph_handle,
				      const void *chain)
{
	SIM_GET(list, list, list_handle);
	SIM_GET(graph, graph, graph_handle);
	if (chain || sim_ref_get(list->graph) || graph->capture || graph->commands.count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	start_capture(list, graph);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t end_capture(ze_command_list_handle_t handle, const void *chain,
			       ze_graph_handle_t *captured)
{
	SIM_GET(list, list, handle);
	struct sim_graph *graph = sim_ref_get(list->graph);

	if (!graph)
		return ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING;
	if (chain || sim_ref_get(graph->primary) != list || (!captured && !graph->made_by_program))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	stop_capture(graph);
	if (captured)
		*captured = (ze_graph_handle_t)graph;
	return graph->valid ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_GRAPH_UNJOINED_FORKS;
}

static ze_result_t instantiate(ze_graph_handle_t handle, const void *chain,
			       ze_executable_graph_handle_t *created)
{
	SIM_GET(graph, graph, handle);
	if (chain || !created)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (!graph->valid || graph->capture)
		return ZE_RESULT_ERROR_INVALID_GRAPH;
	struct sim_executable_graph *executable = SIM_NEW(executable_graph, graph->object.context.object);

	executable->source = sim_ref_to(graph);
	sim_commands_add_all(&executable->commands, &graph->commands);
	*created = (ze_executable_graph_handle_t)executable;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t replay(ze_command_list_handle_t list_handle, ze_executable_graph_handle_t graph_handle,
			  const void *chain, struct sim_sync sync)
{
	SIM_GET(list, list, list_handle);
	SIM_GET(executable_graph, executable, graph_handle);
	const struct sim_commands *run = &executable->commands;

	if (chain)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	SIM_TRY(sim_check_same_context(&executable->object, &list->object, "graph"));
	return sim_list_append_span(list, &run, 1, sync);
}

static ze_result_t is_capturing(ze_command_list_handle_t handle)
{
	SIM_GET(list, list, handle);
	return sim_ref_get(list->graph) ? ZE_RESULT_QUERY_TRUE : ZE_RESULT_QUERY_FALSE;
}

static ze_result_t is_empty(ze_graph_handle_t handle)
{
	SIM_GET(graph, graph, handle);
	if (!graph->valid)
		return ZE_RESULT_ERROR_INVALID_GRAPH;
	return graph->commands.count ? ZE_RESULT_QUERY_FALSE : ZE_RESULT_QUERY_TRUE;
}

static ze_result_t destroy(ze_graph_handle_t handle)
{
	SIM_GET(graph, graph, handle);
	if (graph->capture)
		stop_capture(graph);
	free(graph->forks);
	sim_commands_clear(&graph->commands);
	sim_object_destroy(&graph->object);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_executable(ze_executable_graph_handle_t handle)
{
	SIM_GET(executable_graph, executable, handle);
	sim_commands_clear(&executable->commands);
	sim_object_destroy(&executable->object);
	return ZE_RESULT_SUCCESS;
}

/* The experimental calls have result codes of their own. */
static ze_result_t as_experimental(ze_result_t result)
{
	if (result == ZE_RESULT_QUERY_TRUE)
		return SIM_RESULT_QUERY_TRUE_EXP;
	if (result == ZE_RESULT_QUERY_FALSE)
		return SIM_RESULT_QUERY_FALSE_EXP;
	return result == ZE_RESULT_ERROR_INVALID_GRAPH ? SIM_RESULT_INVALID_GRAPH_EXP : result;
}

/* An entry point that only calls one of the functions above. */
#define ENTRY(name, parameters, call)                                                                        \
	ze_result_t name parameters                                                                          \
	{                                                                                                    \
		SIM_ENTER();                                                                                 \
		return call;                                                                                 \
	}

ENTRY(zeGraphCreateExt, (ze_context_handle_t context, const void *chain, ze_graph_handle_t *graph),
      create(context, chain, graph))
ENTRY(zeGraphCreateExp, (ze_context_handle_t context, ze_graph_handle_t *graph, const void *chain),
      create(context, chain, graph))
ENTRY(zeCommandListBeginGraphCaptureExt, (ze_command_list_handle_t list, const void *chain),
      begin_capture(list, chain))
ENTRY(zeCommandListBeginGraphCaptureExp, (ze_command_list_handle_t list, const void *chain),
      begin_capture(list, chain))
ENTRY(zeCommandListBeginCaptureIntoGraphExt,
      (ze_command_list_handle_t list, ze_graph_handle_t graph, const void *chain),
      begin_capture_into(list, graph, chain))
ENTRY(zeCommandListBeginCaptureIntoGraphExp,
      (ze_command_list_handle_t list, ze_graph_handle_t graph, const void *chain),
      begin_capture_into(list, graph, chain))
ENTRY(zeCommandListEndGraphCaptureExt,
      (ze_command_list_handle_t list, const void *chain, ze_graph_handle_t *graph),
      end_capture(list, chain, graph))
ENTRY(zeCommandListEndGraphCaptureExp,
      (ze_command_list_handle_t list, ze_graph_handle_t *graph, const void *chain),
      end_capture(list, chain, graph))
ENTRY(zeGraphInstantiateExt,
      (ze_graph_handle_t graph, const void *chain, ze_executable_graph_handle_t *executable),
      instantiate(graph, chain, executable))
ENTRY(zeCommandListInstantiateGraphExp,
      (ze_graph_handle_t graph, ze_executable_graph_handle_t *executable, const void *chain),
      as_experimental(instantiate(graph, chain, executable)))
ENTRY(zeCommandListAppendGraphExt,
      (ze_command_list_handle_t list, ze_executable_graph_handle_t graph, const void *chain,
       ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits),
      replay(list, graph, chain, SIM_SYNC(signal, wait_count, waits)))
ENTRY(zeCommandListAppendGraphExp,
      (ze_command_list_handle_t list, ze_executable_graph_handle_t graph, const void *chain,
       ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits),
      replay(list, graph, chain, SIM_SYNC(signal, wait_count, waits)))
ENTRY(zeCommandListIsGraphCaptureEnabledExt, (ze_command_list_handle_t list), is_capturing(list))
ENTRY(zeCommandListIsGraphCaptureEnabledExp, (ze_command_list_handle_t list),
      as_experimental(is_capturing(list)))
ENTRY(zeGraphIsEmptyExt, (ze_graph_handle_t graph), is_empty(graph))
ENTRY(zeGraphIsEmptyExp, (ze_graph_handle_t graph), as_experimental(is_empty(graph)))
ENTRY(zeGraphDestroyExt, (ze_graph_handle_t graph), destroy(graph))
ENTRY(zeGraphDestroyExp, (ze_graph_handle_t graph), destroy(graph))
ENTRY(zeExecutableGraphDestroyExt, (ze_executable_graph_handle_t graph), destroy_executable(graph))
ENTRY(zeExecutableGraphDestroyExp, (ze_executable_graph_handle_t graph), destroy_executable(graph))

ze_result_t zeCommandListGetGraphExt(ze_command_list_handle_t handle, ze_graph_handle_t *graph)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*graph = sim_ref_get(list->graph);
	return *graph ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING;
}

ze_result_t zeExecutableGraphGetSourceGraphExt(ze_executable_graph_handle_t handle, ze_graph_handle_t *source)
{
	SIM_ENTER();
	SIM_GET(executable_graph, executable, handle);
	*source = sim_ref_get(executable->source);
	return *source ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}
