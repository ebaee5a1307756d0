#include "tools/analysis/rewrite.h"

#include "tools/analysis/edit.h"

/* Larger ids are not counters, and would leave no room for the next process's. */
#define COUNTED_ID_LIMIT (INT64_C(1) << 40)

static void add_id(struct xt_rewrite *rewrite, struct xt_bytes *out, struct xt_token value,
		   int64_t extra_offset)
{
	int64_t id = *value.at == '"' ? -1 : xt_token_count(value, -1);

	if (id < 0) {
		xt_bytes_add(out, value.at, value.length);
		XT_ADD(out, ",");
		return;
	}
	if (id < COUNTED_ID_LIMIT)
		rewrite->next_free_id = xt_max(rewrite->next_free_id, id + rewrite->id_offset + 1);
	xt_edit_integer(out, xt_sum(id, rewrite->id_offset + extra_offset));
}

/* Perfetto reads an arrow's id as hexadecimal if it is a string. */
static void add_arrow_id(struct xt_rewrite *rewrite, struct xt_bytes *out, struct xt_token value,
			 int64_t extra_offset)
{
	char digits[XT_NUMBER_ROOM] = "";

	if (*value.at == '"') {
		uint64_t number = xt_token_address(value) % COUNTED_ID_LIMIT;

		value = (struct xt_token){digits, (size_t)(xt_write_unsigned(digits, number) - digits)};
		digits[value.length] = '\0';
	}
	add_id(rewrite, out, value, extra_offset);
}

static void add_args(struct xt_rewrite *rewrite, struct xt_bytes *out, const struct xt_members *args)
{
	XT_ADD(out, "{");
	for (size_t index = 0; index < args->count; index++) {
		const struct xt_member *arg = &args->items[index];

		if (XT_IS(arg->key, "correlation") || XT_IS(arg->key, "kernel_id") ||
		    XT_IS(arg->key, "command_id") || XT_IS(arg->key, "External id")) {
			xt_edit_key(out, arg);
			add_id(rewrite, out, arg->value, 0);
		} else if (XT_IS(arg->key, "waited_for") && *arg->value.at == '[') {
			xt_edit_key(out, arg);
			XT_ADD(out, "[");
			xt_split(arg->value, &rewrite->parts);
			for (size_t i = 0; i < rewrite->parts.count; i++)
				add_id(rewrite, out, rewrite->parts.items[i].value, 0);
			xt_edit_close(out, ']');
			XT_ADD(out, ",");
		} else {
			xt_edit_keep(out, arg);
		}
	}
	xt_edit_close(out, '}');
	XT_ADD(out, ",");
}

/* The id that pairs the events of a flow or of an asynchronous slice. */
static void add_pairing_id(struct xt_rewrite *rewrite, struct xt_bytes *out, struct xt_token value,
			   char phase)
{
	if (*value.at != '"' || strchr("stf", phase)) {
		add_arrow_id(rewrite, out, value, 0);
		return;
	}
	xt_bytes_add(out, value.at, value.length - 1);
	XT_ADD(out, "/");
	xt_edit_integer(out, (int64_t)rewrite->number);
	out->length--;
	XT_ADD(out, "\",");
}

static bool is_of_arrow(struct xt_token key)
{
	return XT_IS(key, "bind_id") || XT_IS(key, "flow_in") || XT_IS(key, "flow_out");
}

void xt_rewrite(struct xt_rewrite *rewrite, const struct xt_read_event *event, struct xt_bytes *out)
{
	out->length = 0;
	XT_ADD(out, "{");
	for (const struct xt_member *field = event->fields.items;
	     field < event->fields.items + event->fields.count; field++) {
		struct xt_token key = field->key;

		if (rewrite->drops_arrow && is_of_arrow(key))
			continue;
		if (XT_IS(key, "pid") || XT_IS(key, "tid")) {
			xt_edit_key(out, field);
			xt_edit_integer(out, *key.at == 'p' ? rewrite->pid : rewrite->tid);
		} else if (XT_IS(key, "ts") && rewrite->start != event->start) {
			xt_edit_key(out, field);
			xt_edit_end_value(out, xt_write_microseconds(xt_bytes_room(out, XT_NUMBER_ROOM),
								     (uint64_t)rewrite->start));
		} else if (XT_IS(key, "bind_id")) {
			xt_edit_key(out, field);
			add_arrow_id(rewrite, out, field->value, rewrite->arrow_offset);
		} else if (XT_IS(key, "id") && event->phase != 'C') {
			xt_edit_key(out, field);
			add_pairing_id(rewrite, out, field->value, event->phase);
		} else if (XT_IS(key, "args") && *field->value.at == '{') {
			xt_edit_key(out, field);
			add_args(rewrite, out, &event->args);
		} else if (!XT_IS(key, "ts") || event->has_time) {
			xt_edit_keep(out, field);
		}
	}
	xt_edit_close(out, '}');
}
