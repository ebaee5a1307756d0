#include "tools/analysis/export/rewrite.h"

/* Larger ids are not counters, and would leave no room for the next process's. */
#define COUNTED_ID_LIMIT (INT64_C(1) << 40)

static uint64_t shifted(struct xt_rewrite *rewrite, int64_t id, int64_t extra_offset)
{
	if (id < COUNTED_ID_LIMIT)
		rewrite->next_free_id = xt_max(rewrite->next_free_id, id + rewrite->id_offset + 1);
	return (uint64_t)xt_sum(id, rewrite->id_offset + extra_offset);
}

static void shift(struct xt_rewrite *rewrite, const struct xt_value *value)
{
	int64_t id = xt_as_count(value, -1);

	if (id >= 0)
		xt_put((struct xt_value *)value, xt_value_key(value), XT_VALUE_UNSIGNED,
		       shifted(rewrite, id, 0));
}

/* The id that pairs the events of a flow or of an asynchronous slice. Perfetto reads a flow's as hexadecimal
 * if it is a text. */
static void shift_pairing_id(struct xt_rewrite *rewrite, struct xt_value *id, char phase)
{
	if (xt_is_text(id) && strchr("stf", phase))
		xt_put(id, xt_value_key(id), XT_VALUE_UNSIGNED, xt_as_address(id) % COUNTED_ID_LIMIT);
	if (!xt_is_text(id)) {
		shift(rewrite, id);
		return;
	}
	free(rewrite->text_id);
	rewrite->text_id = xt_sprintf("%.*s/%zu", (int)id->text_length, id->text, rewrite->number);
	xt_put_text(id, xt_value_key(id), xt_text_of_string(rewrite->text_id));
}

void xt_rewrite_ids(struct xt_rewrite *rewrite, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;
	const struct xt_value *id =
		xt_event_arg(&(struct xt_trace_event){.values = read->others.items,
						      .values_end = read->others.items + read->others.count},
			     XT_PLAIN("id"));

	if (event->flow)
		event->flow_id = shifted(rewrite,
					 (int64_t)(event->flow_id < XT_VALUE_LIMIT
							   ? event->flow_id
							   : event->flow_id % COUNTED_ID_LIMIT),
					 rewrite->arrow_offset);
	if (id && event->phase != XT_PHASE_COUNTER)
		shift_pairing_id(rewrite, (struct xt_value *)id, (char)event->phase);
	for (XT_EACH_VALUE(arg, event->values, event->values_end)) {
		struct xt_text key = xt_value_key(arg);

		if (XT_IS(key, "correlation") || XT_IS(key, "kernel_id") || XT_IS(key, "command_id") ||
		    XT_IS(key, "External id") || XT_IS(key, "external id"))
			shift(rewrite, arg);
		else if (XT_IS(key, "waited_for"))
			for (XT_EACH_PART(awaited, arg))
				shift(rewrite, awaited);
	}
}
