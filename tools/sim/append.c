/* The path that every append takes: check its events, then record, capture or submit it. */
#include <stdlib.h>

#include "event.h"
#include "graph.h"
#include "list.h"

ze_result_t sim_list_check_compute(const struct sim_list *list, const char *what)
{
	if (list->ordinal == SIM_COMPUTE_ORDINAL)
		return ZE_RESULT_SUCCESS;
	return sim_misuse("list %p is for a copy engine, which cannot run %s", (const void *)list, what);
}

ze_result_t sim_list_refer_to_event(const struct sim_list *list, ze_event_handle_t handle,
				    struct sim_event_ref *ref)
{
	SIM_GET(event, event, handle);
	SIM_TRY(sim_check_same_context(&event->object, &list->object, "event"));
	if (event->pool.object && !sim_ref_get(event->pool))
		return sim_misuse("the pool of event %p was destroyed", (void *)event);
	*ref = (struct sim_event_ref){sim_ref_to(event), event->counter_flags != 0};
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_list_refer_to_signal(const struct sim_list *list, ze_event_handle_t handle,
				     struct sim_event_ref *ref)
{
	if (!handle) {
		*ref = (struct sim_event_ref){0};
		return ZE_RESULT_SUCCESS;
	}
	SIM_TRY(sim_list_refer_to_event(list, handle, ref));
	const struct sim_event *event = (const struct sim_event *)handle;
	ze_event_counter_based_flags_t needed = list->queue ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
							    : ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;

	if (!(event->cards >> list->device->tiles[0]->card & 1))
		return sim_misuse("the pool of event %p was made for other devices", (const void *)event);
	if (event->counter_flags && (!list->in_order || event->imported || !(event->counter_flags & needed)))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_list_refer_to_waits(const struct sim_list *list, const ze_event_handle_t *handles,
				    uint32_t count, struct sim_event_ref **refs)
{
	if (count && !handles)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_event_ref *made = count ? sim_alloc(count * sizeof(*made)) : NULL;

	for (uint32_t i = 0; i < count; i++) {
		ze_result_t result = sim_list_refer_to_event(list, handles[i], &made[i]);

		if (result != ZE_RESULT_SUCCESS) {
			free(made);
			return result;
		}
	}
	*refs = made;
	return ZE_RESULT_SUCCESS;
}

static void record(struct sim_list *list, struct sim_command *command)
{
	struct sim_event *signal = sim_ref_get(command->signal.event);

	if (signal)
		sim_event_reserve(signal);
	command->mutations = list->next_mutations;
	list->next_mutations = 0;
	sim_commands_add(&list->commands, command);
}

/* Recording and capturing adjust the command. */
static ze_result_t deliver(struct sim_list *list, struct sim_command *command)
{
	SIM_TRY(sim_graph_follow_waits(list, command));
	if (sim_graph_capture(list, command))
		return ZE_RESULT_SUCCESS;
	if (list->queue)
		return sim_engine_submit(list->queue, command);
	if (list->closed)
		return sim_misuse("list %p is closed", (void *)list);
	record(list, command);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t deliver_copy(struct sim_list *list, struct sim_command command)
{
	return deliver(list, &command);
}

static ze_result_t append_without_waiting(struct sim_list *list, struct sim_command *command,
					  struct sim_sync sync)
{
	bool is_transfer = command->action == SIM_COPY || command->action == SIM_FILL;

	SIM_TRY(sim_list_refer_to_signal(list, sync.signal, &command->signal));
	SIM_TRY(sim_list_refer_to_waits(list, sync.waits, sync.wait_count, &command->waits));
	command->wait_count = sync.wait_count;
	command->after_earlier |= list->in_order || list->ordinal == SIM_COPY_ORDINAL;
	command->on_copy_engine = list->ordinal == SIM_COPY_ORDINAL || (is_transfer && list->offloads_copies);
	command->from_in_order_immediate = list->in_order && list->queue;
	ze_result_t result = deliver(list, command);

	free(command->waits);
	command->waits = NULL;
	return result;
}

ze_result_t sim_list_append(struct sim_list *list, struct sim_command *command, struct sim_sync sync)
{
	SIM_TRY(append_without_waiting(list, command, sync));
	return list->queue ? sim_engine_end_submission(list->queue) : ZE_RESULT_SUCCESS;
}

ze_result_t sim_list_append_span(struct sim_list *list, const struct sim_commands *const *runs,
				 uint32_t run_count, struct sim_sync sync)
{
	const struct sim_command edge = {.action = SIM_BARRIER, .after_earlier = true, .before_later = true};
	struct sim_command opening = edge, closing = edge;

	opening.opens_span = closing.closes_span = true;
	/* A bad signal event must fail the call before anything is appended. */
	SIM_TRY(sim_list_refer_to_signal(list, sync.signal, &closing.signal));
	SIM_TRY(append_without_waiting(list, &opening, SIM_SYNC(NULL, sync.wait_count, sync.waits)));
	for (uint32_t run = 0; run < run_count; run++) {
		if (run > 0)
			SIM_TRY(deliver_copy(list, edge));
		for (size_t i = 0; i < runs[run]->count; i++)
			SIM_TRY(deliver_copy(list, runs[run]->items[i]));
	}
	return sim_list_append(list, &closing, SIM_SYNC(sync.signal, 0, NULL));
}
