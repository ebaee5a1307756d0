#include "collector/core/walk.h"

#include <stdlib.h>

#include "common/process_state.h"
#include "writer/events/decode.h"

/* Large, but mostly never touched. */
struct workspace {
	_Alignas(8) char record[XT_CHUNK_BYTES];
	struct xt_values values;
};

static struct xt_stock workspaces XT_PROCESS_STATE;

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
	struct xt_shelf shelf = {0};
	struct workspace *workspace = xt_stock_take(&workspaces, &shelf);

	xt_stock_return(&workspaces, &shelf);
	if (!workspace && !(workspace = malloc(sizeof *workspace)))
		return;

	struct xt_capture capture = {
		.at = mempcpy(workspace->record, call->args, xt_types[call->function].size),
		.end = workspace->record + sizeof workspace->record,
		.capacity = observation->capacity,
		.succeeded = observation->view.has_ended && observation->view.result == ZE_RESULT_SUCCESS,
	};

	xt_capture_call(&capture, call->function, workspace->record);

	struct xt_call_view view = {.function = call->function, .args = workspace->record, .end = capture.at};
	const struct xt_value *end = xt_decode_arguments(&workspace->values, &view);

	for (const struct xt_value *value = workspace->values.items; value < end; value++) {
		struct xputrace_value shown = publish(value);

		visit(user, &shown);
	}
	xt_stock_give(&workspaces, &shelf, workspace);
	xt_stock_return(&workspaces, &shelf);
}
