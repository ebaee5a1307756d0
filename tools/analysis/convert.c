#include "tools/analysis/convert.h"

#include "common/text.h"

/* What one event interns has to fit the room that the protobuf encoder keeps for it. */
enum { VALUE_LIMIT = 20000 };

/* The decoded text goes into room that is reserved for the whole event, so it does not move. */
static struct xt_text text_of(struct xt_converter *converter, struct xt_token token)
{
	struct xt_token text = xt_token_text(token, &converter->scratch);

	if (text.at == converter->scratch.data) {
		text.at = memcpy(converter->texts.data + converter->texts.length, text.at, text.length);
		converter->texts.length += text.length;
	}
	return xt_text_of(text.at, text.length);
}

static struct xt_value *next_value(struct xt_converter *converter)
{
	XT_RESERVE(converter->values, converter->capacity, converter->count + 1);
	return &converter->values[converter->count++];
}

static struct xt_text key_of(struct xt_converter *converter, struct xt_token key)
{
	if (!key.at)
		return XT_NO_KEY;

	struct xt_text text = text_of(converter, (struct xt_token){key.at - 1, key.length + 2});

	text.length = (uint32_t)xt_min(text.length, UINT8_MAX);
	return text;
}

static bool is_address(struct xt_token value)
{
	return value.length > strlen("\"0x\"") && value.length <= strlen("\"0x0123456789abcdef\"") &&
	       strncmp(value.at, "\"0x", 3) == 0 &&
	       strspn(value.at + 3, "0123456789abcdef") == value.length - 4;
}

static void add_scalar(struct xt_converter *converter, struct xt_text key, struct xt_token value)
{
	struct xt_value *at = next_value(converter);
	int64_t integer;
	double real;

	if (is_address(value))
		xt_put(at, key, XT_VALUE_ADDRESS, xt_token_address(value));
	else if (*value.at == '"')
		xt_put_text(at, key, text_of(converter, value));
	else if (*value.at == 't' || *value.at == 'f')
		xt_put(at, key, XT_VALUE_BOOL, *value.at == 't');
	else if (strspn(value.at, "-0123456789") == value.length && xt_token_scaled(value, 0, &integer))
		xt_put(at, key, XT_VALUE_SIGNED, (uint64_t)integer);
	else if (xt_token_real(value, &real))
		xt_put_real(at, key, real);
	else
		xt_put(at, key, XT_VALUE_NULL, 0);
}

static void add_values(struct xt_converter *converter, const struct xt_members *members, int depth)
{
	for (size_t i = 0; i < members->count && converter->count < VALUE_LIMIT; i++) {
		struct xt_text key = key_of(converter, members->items[i].key);
		struct xt_token value = members->items[i].value;
		enum xt_value_kind container = *value.at == '{' ? XT_VALUE_OBJECT : XT_VALUE_ARRAY;

		if (*value.at != '{' && *value.at != '[') {
			add_scalar(converter, key, value);
			continue;
		}
		xt_put(next_value(converter), key, container, 0);
		xt_split(value, &converter->levels[depth]);
		add_values(converter, &converter->levels[depth], depth + 1);
		xt_put_end(next_value(converter), container);
	}
}

enum xt_flow xt_arrow_of(const struct xt_read_event *event, uint64_t *id)
{
	*id = (uint64_t)xt_token_count(XT_MEMBER(&event->fields, "bind_id"), 0);
	if (XT_IS(XT_MEMBER(&event->fields, "flow_out"), "true"))
		return XT_FLOW_OUT;
	return XT_IS(XT_MEMBER(&event->fields, "flow_in"), "true") ? XT_FLOW_IN : XT_FLOW_NONE;
}

bool xt_convert(struct xt_converter *converter, const struct xt_read_event *from, struct xt_trace_event *to)
{
	if (!strchr("XiIMC", from->phase))
		return false;
	converter->count = converter->texts.length = 0;
	xt_bytes_room(&converter->texts, 3 * from->text.length);
	XT_RESERVE(converter->values, converter->capacity, 1);
	add_values(converter, &from->args, 0);
	*to = (struct xt_trace_event){
		.phase = from->phase == 'I' ? XT_PHASE_INSTANT : (enum xt_phase)from->phase,
		.pid = (uint32_t)xt_token_count(from->pid, 0),
		.tid = (uint32_t)xt_token_count(from->tid, 0),
		.start = from->start,
		.end = from->start + from->duration,
		.values = converter->values,
		.values_end = converter->values + converter->count,
	};
	to->category = text_of(converter, from->category);
	to->name = text_of(converter, from->name);
	to->flow = xt_arrow_of(from, &to->flow_id);
	return true;
}

void xt_converter_free(struct xt_converter *converter)
{
	free(converter->values);
	free(converter->texts.data);
	free(converter->scratch.data);
	for (size_t i = 0; i < XT_COUNT(converter->levels); i++)
		free(converter->levels[i].items);
}
