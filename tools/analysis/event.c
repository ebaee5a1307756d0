#include "tools/analysis/event.h"

static const char *fail(struct xt_scanner *scanner, const char *at, const char *expected)
{
	scanner->fault_at = at;
	scanner->expected = expected;
	return NULL;
}

const char *xt_event_scan(struct xt_read_event *event, struct xt_scanner *scanner, const char *at)
{
	struct xt_token phase = {0}, start = {0}, duration = {0};

	scanner->is_irregular = false;

	const char *end = xt_scan_members(scanner, at, &event->fields, &event->args);

	if (!end)
		return NULL;
	event->text = (struct xt_token){at, (size_t)(end - at)};
	event->is_irregular = scanner->is_irregular;
	event->name = event->category = event->pid = event->tid = (struct xt_token){0};
	for (size_t i = 0; i < event->fields.count; i++) {
		const struct xt_member *field = &event->fields.items[i];

		if (XT_IS(field->key, "ph"))
			phase = field->value;
		else if (XT_IS(field->key, "ts"))
			start = field->value;
		else if (XT_IS(field->key, "dur"))
			duration = field->value;
		else if (XT_IS(field->key, "cat"))
			event->category = field->value;
		else if (XT_IS(field->key, "pid"))
			event->pid = field->value;
		else if (XT_IS(field->key, "tid"))
			event->tid = field->value;
		else if (XT_IS(field->key, "name"))
			event->name = field->value;
	}
	if (phase.length != 3 || *phase.at != '"')
		return fail(scanner, at, "a trace event, which has a one-letter \"ph\"");
	event->phase = phase.at[1];
	event->has_time = event->phase != 'M' && start.length;
	event->start = event->duration = 0;
	if (event->phase == 'X' && !(start.length && duration.length))
		return fail(scanner, at, "a slice with both \"ts\" and \"dur\"");
	if (event->has_time && !xt_token_scaled(start, 3, &event->start))
		return fail(scanner, start.at, "a number of microseconds below 4.6e15 for \"ts\"");
	if (event->phase == 'X' && (!xt_token_scaled(duration, 3, &event->duration) ||
				    event->start + event->duration >= XT_VALUE_LIMIT))
		return fail(scanner, duration.at, "a number of microseconds below 4.6e15 for \"dur\"");
	event->is_out_of_range = event->start < 0 || event->duration < 0;
	return end;
}

void xt_event_rescan(struct xt_read_event *event, struct xt_bytes *text)
{
	memset(xt_bytes_room(text, XT_SCAN_PADDING), 0, XT_SCAN_PADDING);
	xt_event_scan(event, &(struct xt_scanner){0}, text->data);
}

void xt_event_free(struct xt_read_event *event)
{
	free(event->fields.items);
	free(event->args.items);
	*event = (struct xt_read_event){0};
}
