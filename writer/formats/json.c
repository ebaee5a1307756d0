#include "writer/formats/json.h"

#include <math.h>

#include "common/inlining.h"
#include "writer/formats/digits.h"

/* Perfetto refuses a raw DEL. Other characters stay raw, since it also refuses escaped surrogate pairs. */
char *xt_json_write_text(char *out, const char *bytes, size_t length)
{
	const uint8_t *at = (const uint8_t *)bytes, *end = at + length;

	*out++ = '"';
	for (size_t step; at < end; at += step ? step : 1) {
		step = *at < 0x80 ? 1 : xt_utf8_length((const char *)at, (size_t)(end - at));
		if (!step) {
			out = XT_WRITE_LITERAL(out, XT_REPLACEMENT_CHARACTER);
		} else if (*at < ' ' || *at == 0x7f) {
			out = XT_WRITE_LITERAL(out, "\\u00");
			*out++ = (char)('0' + *at / 16);
			*out++ = "0123456789abcdef"[*at % 16];
		} else {
			if (*at == '"' || *at == '\\')
				*out++ = '\\';
			out = xt_write_bytes(out, (const char *)at, step);
		}
	}
	*out++ = '"';
	return out;
}

static inline __attribute__((always_inline)) char *write_text(char *out, const char *bytes, size_t length,
							      bool is_plain)
{
	if (XT_SELDOM(!is_plain))
		return xt_json_write_text(out, bytes, length);
	*out++ = '"';
	out = xt_write_bytes(out, bytes, length);
	*out++ = '"';
	return out;
}

static inline char *write_address(char *out, uint64_t address)
{
	*out++ = '"';
	out = xt_write_hex(out, address);
	*out++ = '"';
	return out;
}

static char *write_real(char *out, double real)
{
	if (isnan(real))
		return XT_WRITE_LITERAL(out, "\"NaN\"");
	if (isinf(real))
		return real < 0 ? XT_WRITE_LITERAL(out, "\"-inf\"") : XT_WRITE_LITERAL(out, "\"inf\"");
	return xt_write_real(out, real);
}

/* Every value is followed by a comma, which the closing bracket takes back. */
static inline char *write_closing(char *out, char bracket)
{
	out -= out[-1] == ',';
	*out++ = bracket;
	return out;
}

static inline __attribute__((always_inline)) char *write_value(char *out, const struct xt_value *value)
{
	if (value->key) {
		out = write_text(out, value->key, value->key_length, value->key_is_plain);
		*out++ = ':';
	}
	/* The commonest case comes first. Perfetto corrupts integers beyond int64, so those are text. */
	if (value->kind == XT_VALUE_UNSIGNED && value->number <= INT64_MAX)
		return XT_WRITE_LITERAL(xt_write_unsigned(out, value->number), ",");
	switch ((enum xt_value_kind)value->kind) {
	case XT_VALUE_SIGNED:
		out = xt_write_signed(out, (int64_t)value->number);
		break;
	case XT_VALUE_UNSIGNED:
	case XT_VALUE_ADDRESS:
		out = write_address(out, value->number);
		break;
	case XT_VALUE_DURATION:
		out = xt_write_microseconds(out, value->number);
		break;
	case XT_VALUE_REAL:
		out = write_real(out, value->real);
		break;
	case XT_VALUE_BOOL:
		out = value->number ? XT_WRITE_LITERAL(out, "true") : XT_WRITE_LITERAL(out, "false");
		break;
	case XT_VALUE_NULL:
		out = XT_WRITE_LITERAL(out, "null");
		break;
	case XT_VALUE_TEXT:
	case XT_VALUE_SYMBOL:
		out = write_text(out, value->text, value->text_length, value->text_is_plain);
		break;
	case XT_VALUE_OBJECT:
		return XT_WRITE_LITERAL(out, "{");
	case XT_VALUE_ARRAY:
		return XT_WRITE_LITERAL(out, "[");
	case XT_VALUE_OBJECT_END:
		out = write_closing(out, '}');
		break;
	case XT_VALUE_ARRAY_END:
		out = write_closing(out, ']');
		break;
	}
	*out++ = ',';
	return out;
}

char *xt_json_write_members(char *out, const struct xt_value *values, const struct xt_value *end)
{
	while (values < end)
		out = write_value(out, values++);
	return out;
}

char *xt_json_write_object(char *out, const struct xt_value *values, const struct xt_value *end)
{
	return write_closing(xt_json_write_members(XT_WRITE_LITERAL(out, "{"), values, end), '}');
}

/* Events come nearly in order of time, so all but the last seven digits are mostly those of the last one. */
static char *write_start(struct xt_json *json, char *out, uint64_t ns)
{
	enum { PERIOD = 10000000 };

	if (ns < PERIOD)
		return xt_write_microseconds(out, ns);
	if (ns - json->period_start >= PERIOD) {
		json->period_start = ns - ns % PERIOD;
		json->period_length = (uint32_t)(xt_write_unsigned(json->period, ns / PERIOD) - json->period);
	}

	uint32_t rest = (uint32_t)(ns - json->period_start);

	memcpy(out, json->period, 16);
	out = xt_write_four(out + json->period_length, rest / 1000, 0);
	return xt_write_four(XT_WRITE_LITERAL(out, "."), rest % 1000, 1);
}

static char *write_track(struct xt_json *json, char *out, const struct xt_trace_event *event)
{
	if (json->pid != event->pid || json->tid != event->tid || !json->track_length) {
		char *at = xt_write_unsigned(XT_WRITE_LITERAL(json->track, ",\"pid\":"), event->pid);

		at = xt_write_unsigned(XT_WRITE_LITERAL(at, ",\"tid\":"), event->tid);
		json->pid = event->pid;
		json->tid = event->tid;
		json->track_length = (uint32_t)(at - json->track);
	}
	memcpy(out, json->track, 48);
	return out + json->track_length;
}

XT_APART char *xt_json_write_opening(struct xt_json *json, char *out, const struct xt_trace_event *event,
				     bool is_first)
{
	out = is_first ? XT_WRITE_LITERAL(out, "[{\"ph\":\"") : XT_WRITE_LITERAL(out, ",\n{\"ph\":\"");
	*out++ = (char)event->phase;
	if (event->category.length)
		out = xt_write_bytes(XT_WRITE_LITERAL(out, "\",\"cat\":\""), event->category.bytes,
				     event->category.length);
	out = XT_WRITE_LITERAL(out, "\",\"name\":");
	return write_track(json, write_text(out, event->name.bytes, event->name.length, event->name.is_plain),
			   event);
}

char *xt_json_write(struct xt_json *json, char *out, const struct xt_trace_event *event, bool is_first)
{
	const struct xt_encoded_parts *written = event->written;

	out = written && written->opening_length ? mempcpy(out, written->text, written->opening_length)
						 : xt_json_write_opening(json, out, event, is_first);
	if (event->phase != XT_PHASE_METADATA)
		out = write_start(json, XT_WRITE_LITERAL(out, ",\"ts\":"), (uint64_t)event->start);
	if (event->phase == XT_PHASE_SLICE)
		out = xt_write_microseconds(XT_WRITE_LITERAL(out, ",\"dur\":"),
					    (uint64_t)(event->end - event->start));
	if (event->flow) {
		out = xt_write_unsigned(XT_WRITE_LITERAL(out, ",\"bind_id\":"), event->flow_id);
		out = event->flow == XT_FLOW_OUT ? XT_WRITE_LITERAL(out, ",\"flow_out\":true")
						 : XT_WRITE_LITERAL(out, ",\"flow_in\":true");
	}

	char *first = out = XT_WRITE_LITERAL(out, ",\"args\":{");

	if (written)
		out = mempcpy(out, written->text + written->opening_length, written->members_length);
	if (event->values < event->values_end)
		out = xt_json_write_members(out, event->values, event->values_end);
	return XT_WRITE_LITERAL(out - (out > first), "}}");
}
