#include "collector/core/observation.h"

#include <stdlib.h>

#include "collector/core/tool_clocks.h"
#include "common/process_state.h"
#include "writer/events/decode.h"

/* Large, but mostly never touched. */
struct workspace {
	_Alignas(8) char record[XT_CHUNK_BYTES];
	struct xt_values values;
};

static struct xt_stock workspaces XT_PROCESS_STATE;

static void notify(struct xt_observation *observation)
{
	xt_thread_step_aside();
	for (uint32_t rest = observation->subscribers; rest; rest &= rest - 1) {
		int index = __builtin_ctz(rest);
		const struct xputrace_subscriber *tool = xt_subscriber_at(index);
		__typeof__(tool->on_begin) callback =
			observation->view.has_ended ? tool->on_end : tool->on_begin;

		if (!observation->view.has_ended)
			observation->scratch[index] = 0;
		if (!callback)
			continue;
		observation->view.scratch = &observation->scratch[index];
		observation->view.time = xt_tool_clock_now(tool->clock);
		callback(tool->user, &observation->view);
	}
	xt_thread_step_back();
}

void xt_observe_begin(struct xt_observation *observation, const struct xt_call *call, uint64_t capacity)
{
	static _Atomic uint32_t ids[XT_FUNCTION_COUNT];
	const char *name = xt_function_name(call->function);

	if (!ids[call->function])
		ids[call->function] = xputrace_function_id(name);
	observation->view = (struct xputrace_call){.id = ids[call->function],
						   .thread = call->thread->tid,
						   .name = name,
						   .arguments = call->args};
	observation->call = call;
	observation->capacity = capacity;
	observation->subscribers = xt_subscribers_of(call->function);
	notify(observation);
}

void xt_observe_end(struct xt_observation *observation, uintptr_t result)
{
	const struct xt_call *call = observation->call;

	observation->view.has_ended = true;
	observation->view.result = xt_functions[call->function].returns_result ? (uint32_t)result
				   : xt_call_succeeded(call->function, result) ? 0
									       : UINT32_MAX;
	observation->view.correlation = call->submission.count ? call->submission.correlation : 0;
	observation->subscribers &= xt_subscribers_of(call->function);
	notify(observation);
}

static struct xputrace_value publish(const struct xt_value *value)
{
	static const enum xputrace_value_kind kinds[] = {
		[XT_VALUE_UNSIGNED] = XPUTRACE_UNSIGNED, [XT_VALUE_SIGNED] = XPUTRACE_SIGNED,
		[XT_VALUE_ADDRESS] = XPUTRACE_ADDRESS,   [XT_VALUE_REAL] = XPUTRACE_REAL,
		[XT_VALUE_BOOL] = XPUTRACE_BOOL,         [XT_VALUE_TEXT] = XPUTRACE_TEXT,
		[XT_VALUE_SYMBOL] = XPUTRACE_SYMBOL,     [XT_VALUE_OBJECT] = XPUTRACE_STRUCT,
		[XT_VALUE_OBJECT_END] = XPUTRACE_END,    [XT_VALUE_ARRAY] = XPUTRACE_ARRAY,
		[XT_VALUE_ARRAY_END] = XPUTRACE_END,
	};
	struct xputrace_value shown = {.name = value->key, .kind = kinds[value->kind]};

	if (shown.kind == XPUTRACE_TEXT || shown.kind == XPUTRACE_SYMBOL) {
		shown.text = value->text;
		shown.text_length = value->text_length;
	} else if (shown.kind == XPUTRACE_REAL) {
		shown.real = value->real;
	} else {
		shown.number = value->number;
	}
	return shown;
}

void xt_walk_arguments(const struct xt_observation *observation,
		       void (*visit)(void *user, const struct xputrace_value *value), void *user)
{
	const struct xt_call *call = observation->call;
	struct xt_stock_cache cache = {0};
	struct workspace *workspace = xt_stock_take(&workspaces, &cache);

	xt_stock_return(&workspaces, &cache);
	if (!workspace && !(workspace = malloc(sizeof *workspace)))
		return;

	struct xt_capture capture = {
		.at = mempcpy(workspace->record, call->args, xt_types[call->function].size),
		.end = workspace->record + sizeof workspace->record,
		.capacity = observation->capacity,
		.succeeded = observation->view.has_ended && !observation->view.result,
	};

	xt_capture_call(&capture, call->function, workspace->record);

	struct xt_call_view view = {.function = call->function, .args = workspace->record, .end = capture.at};
	const struct xt_value *end = xt_decode_arguments(&workspace->values, &view);

	for (const struct xt_value *value = workspace->values.items; value < end; value++) {
		struct xputrace_value shown = publish(value);

		visit(user, &shown);
	}
	xt_stock_give(&workspaces, &cache, workspace);
	xt_stock_return(&workspaces, &cache);
}
