/* The program's appends. Each function here makes the program's call, and returns what the program is to see.
 */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/command.h"
#include "collector/level_zero/timing/submit.h"

static inline void *xt_argument_at(const struct xt_call *call, size_t offset)
{
	return (char *)call->args + offset;
}

/* The step of any append that only waits and signals, from the arguments that the API tables point out. */
static inline void xt_step_init(struct xt_step *step, const struct xt_call *call)
{
	const struct xt_function *function = &xt_functions[call->function];

	*step = (struct xt_step){.work.appended = call->start};
	if (function->signal_offset)
		step->signal = *(ze_event_handle_t *)xt_argument_at(call, function->signal_offset);
	if (function->waits_offset)
		step->waits = *(ze_event_handle_t **)xt_argument_at(call, function->waits_offset);
	if (step->waits)
		step->wait_count = *(uint32_t *)xt_argument_at(call, function->wait_count_offset);
}

/* The list is the call's first argument. A step that is a command needs its work's kind and description. */
ze_result_t xt_append_step(struct xt_call *call, struct xt_step *step);

/* For a call that reads timestamps on the device. `events` is the argument that lists them. */
ze_result_t xt_append_timestamp_query(struct xt_call *call, uint32_t count, ze_event_handle_t **events);

/* Makes the call while the harvester keeps off the events that it waits for. */
ze_result_t xt_forward_waiting(struct xt_call *call, const struct xt_step *step);

/* What kind of memory this is to the list that the call appends to. */
enum xt_memory_kind xt_memory_kind_of(const struct xt_call *call, ze_context_handle_t context,
				      const void *address);

static inline struct xt_list *xt_list_of(const struct xt_call *call)
{
	return xt_list_find(*(ze_command_list_handle_t *)call->args);
}
