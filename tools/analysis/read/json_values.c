#include "tools/analysis/read/json_values.h"

#include <ctype.h>
#include <emmintrin.h>

#include "common/inlining.h"
#include "tools/analysis/read/json_text.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { DEPTH_LIMIT = 64, EXACT_DIGITS = 19 };

__attribute__((cold)) const char *xt_parse_failure(struct xt_parser *parser, const char *at,
						   const char *expected)
{
	parser->fault_at = at;
	parser->expected = expected;
	return NULL;
}

const char *xt_parse_space(struct xt_parser *parser, const char *at)
{
	for (; *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'; at++)
		parser->line_breaks += *at == '\n';
	return at;
}

ALWAYS_INLINE const char *skip_space(struct xt_parser *parser, const char *at)
{
	return XT_USUALLY(*at > ' ') ? at : xt_parse_space(parser, at);
}

/* Steps over an escape, DEL or a byte beyond ASCII. */
static const char *skip_unusual(struct xt_parser *parser, const char *at)
{
	if ((unsigned char)*at >= 0x7f)
		return at + 1;
	if (*at != '\\')
		return xt_parse_failure(parser, at, "the string's closing quote");
	parser->has_escapes = true;
	if (at[1] != 'u')
		return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2
							    : xt_parse_failure(parser, at + 1, "an escape");
	for (int i = 2; i < 6; i++)
		if (!isxdigit((unsigned char)at[i]))
			return xt_parse_failure(parser, at + i, "a hexadecimal digit");
	return at + 6;
}

ALWAYS_INLINE const char *parse_string(struct xt_parser *parser, const char *at, struct xt_text *text)
{
	*text = (struct xt_text){++at, 0, true};
	for (;;) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)at);
		/* The comparison is signed, so with one added DEL and all beyond it are below a space too. */
		unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(
			_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
				     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'))),
			_mm_cmplt_epi8(_mm_add_epi8(bytes, _mm_set1_epi8(1)), _mm_set1_epi8(' ' + 1))));

		if (!stops) {
			at += sizeof bytes;
			continue;
		}
		at += __builtin_ctz(stops);
		if (XT_USUALLY(*at == '"')) {
			text->length = (uint32_t)(at - text->bytes);
			return at + 1;
		}
		text->is_plain = false;
		at = skip_unusual(parser, at);
		if (!at)
			return NULL;
	}
}

ALWAYS_INLINE bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

/* Appends them to *number, which may wrap. */
ALWAYS_INLINE const char *parse_digits(struct xt_parser *parser, const char *at, uint64_t *number)
{
	if (!is_digit(*at))
		return xt_parse_failure(parser, at, "a digit");
	do
		*number = *number * 10 + (uint64_t)(*at - '0');
	while (is_digit(*++at));
	return at;
}

ALWAYS_INLINE const char *parse_number(struct xt_parser *parser, const char *start, struct xt_text key,
				       struct xt_value *value)
{
	bool is_negative = *start == '-';
	uint64_t number = 0;
	const char *digits = start + is_negative;
	const char *point = *digits == '0' ? digits + 1 : parse_digits(parser, digits, &number);
	const char *end = point && *point == '.' ? parse_digits(parser, point + 1, &number) : point;
	bool is_exact = end && end - digits <= EXACT_DIGITS + (end != point);

	if (end && (*end | 0x20) == 'e') {
		end = parse_digits(parser, end + 1 + (end[1] == '+' || end[1] == '-'), &number);
		is_exact = false;
	}
	if (is_exact && !is_negative && (end == point || end == point + 4))
		xt_put(value, key, end == point ? XT_VALUE_UNSIGNED : XT_VALUE_DURATION, number);
	else if (is_exact && end == point && number <= INT64_MAX)
		xt_put(value, key, XT_VALUE_SIGNED, -number);
	else
		xt_put_real(value, key, strtod(start, NULL));
	return end;
}

static const char *parse_word(struct xt_parser *parser, const char *at, struct xt_text key,
			      struct xt_value *value)
{
	xt_put(value, key, *at == 'n' ? XT_VALUE_NULL : XT_VALUE_BOOL, *at == 't');
	for (const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null"; *word; word++, at++)
		if (*at != *word)
			return xt_parse_failure(parser, at, "a JSON value");
	return at;
}

static const char *parse_parts(struct xt_parser *parser, const char *at, struct xt_value_list *list,
			       int depth);

ALWAYS_INLINE const char *parse_value(struct xt_parser *parser, const char *at, struct xt_text key,
				      struct xt_value_list *list, int depth)
{
	struct xt_value *value = xt_value_add(list);
	struct xt_text text;

	if (*at == '"') {
		at = parse_string(parser, at, &text);
		xt_put_text(value, key, text);
		return at;
	}
	if (is_digit(*at) || *at == '-')
		return parse_number(parser, at, key, value);
	if (*at != '{' && *at != '[')
		return parse_word(parser, at, key, value);

	enum xt_value_kind kind = *at == '{' ? XT_VALUE_OBJECT : XT_VALUE_ARRAY;

	xt_put(value, key, kind, 0);
	at = parse_parts(parser, at, list, depth + 1);
	xt_put_end(xt_value_add(list), kind);
	return at;
}

ALWAYS_INLINE const char *parse_key(struct xt_parser *parser, const char *at, struct xt_text *key)
{
	at = *at == '"' ? parse_string(parser, at, key) : xt_parse_failure(parser, at, "a key in quotes");
	if (!at)
		return NULL;
	key->length = (uint32_t)xt_min(key->length, UINT8_MAX);
	at = skip_space(parser, at);
	return *at == ':' ? skip_space(parser, at + 1) : xt_parse_failure(parser, at, "a colon");
}

/* Takes what follows a part: the closing bracket, which it stays at, or a comma and the space after it. */
ALWAYS_INLINE const char *parse_separator(struct xt_parser *parser, const char *at, char closing,
					  bool *is_last)
{
	at = skip_space(parser, at);
	*is_last = *at == closing;
	if (*is_last)
		return at;
	return *at == ',' ? skip_space(parser, at + 1)
			  : xt_parse_failure(parser, at, closing == '}' ? "a comma or }" : "a comma or ]");
}

static const char *parse_parts(struct xt_parser *parser, const char *at, struct xt_value_list *list,
			       int depth)
{
	char closing = *at == '{' ? '}' : ']';

	if (depth > DEPTH_LIMIT)
		return xt_parse_failure(parser, at, "at most 64 levels of nesting");
	at = skip_space(parser, at + 1);
	for (bool is_last = *at == closing; !is_last;) {
		struct xt_text key = XT_NO_KEY;

		at = closing == '}' ? parse_key(parser, at, &key) : at;
		at = at ? parse_value(parser, at, key, list, depth) : NULL;
		at = at ? parse_separator(parser, at, closing, &is_last) : NULL;
		if (!at)
			return NULL;
	}
	return at + 1;
}

const char *xt_parse_key(struct xt_parser *parser, const char *at, struct xt_text *key)
{
	return parse_key(parser, at, key);
}

const char *xt_parse_value(struct xt_parser *parser, const char *at, struct xt_text key,
			   struct xt_value_list *list)
{
	return parse_value(parser, at, key, list, 0);
}

static void unescape_value(struct xt_value *value)
{
	value->key_length = (uint8_t)xt_unescape_text(xt_value_key(value));
	if (value->kind == XT_VALUE_TEXT)
		value->text_length = xt_unescape_text(xt_value_text(value));
}

void xt_unescape(struct xt_value_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		unescape_value(&list->items[i]);
}

struct time_field {
	const char *at; /* NULL if absent */
	int64_t ns;
	bool is_valid;
};

struct fields {
	struct xt_text phase;
	struct time_field start, duration;
};

ALWAYS_INLINE struct time_field time_of(const struct xt_value *value, const char *at, const char *end)
{
	struct time_field time = {at, (int64_t)value->number,
				  value->kind == XT_VALUE_DURATION && value->number < XT_VALUE_LIMIT};
	bool is_quoted = value->kind == XT_VALUE_TEXT;

	time.is_valid = time.is_valid || xt_parse_microseconds(at + is_quoted, end - is_quoted, &time.ns);
	return time;
}

/* Returns whether the event has a place for the member, whose text is from `at` to `end`. */
ALWAYS_INLINE bool take_member(struct xt_read_event *read, struct fields *fields, struct xt_text key,
			       const struct xt_value *value, const char *at, const char *end)
{
	struct xt_trace_event *event = &read->event;

	if (XT_IS(key, "ph"))
		fields->phase = xt_as_text(value);
	else if (XT_IS(key, "ts"))
		fields->start = time_of(value, at, end);
	else if (XT_IS(key, "dur"))
		fields->duration = time_of(value, at, end);
	else if (XT_IS(key, "cat"))
		event->category = xt_as_text(value);
	else if (XT_IS(key, "pid"))
		read->pid = *value;
	else if (XT_IS(key, "tid"))
		read->tid = *value;
	else if (XT_IS(key, "name"))
		event->name = xt_as_text(value);
	else if (XT_IS(key, "bind_id")) /* Perfetto reads a text as hexadecimal */
		event->flow_id = xt_is_text(value) ? xt_as_address(value) : (uint64_t)xt_as_count(value, 0);
	else if (!event->flow && xt_is_true(value) && (XT_IS(key, "flow_in") || XT_IS(key, "flow_out")))
		event->flow = XT_IS(key, "flow_in") ? XT_FLOW_IN : XT_FLOW_OUT;
	else
		return XT_IS(key, "args");
	return true;
}

static const char *parse_members(struct xt_parser *parser, const char *at, struct xt_read_event *read,
				 struct fields *fields)
{
	at = skip_space(parser, at + 1);
	for (bool is_last = *at == '}'; !is_last;) {
		struct xt_text key;
		size_t known = read->others.count;
		const char *value = parse_key(parser, at, &key);

		if (!value)
			return NULL;
		if (*value == '{' && XT_IS(key, "args"))
			at = parse_parts(parser, value, &read->args, 2);
		else if ((at = parse_value(parser, value, key, &read->others, 1)) &&
			 take_member(read, fields, key, &read->others.items[known], value, at))
			read->others.count = known;
		at = at ? parse_separator(parser, at, '}', &is_last) : NULL;
		if (!at)
			return NULL;
	}
	return at + 1;
}

/* A number, quoted or not, that fits; else 0. */
static inline uint32_t track_number(const struct xt_value *value)
{
	int64_t number = (int64_t)value->number;

	return (value->kind == XT_VALUE_UNSIGNED || xt_as_exact(value, &number)) &&
			       (uint64_t)number <= UINT32_MAX
		       ? (uint32_t)number
		       : 0;
}

static void unescape_event(struct xt_read_event *read)
{
	read->event.name.length = xt_unescape_text(read->event.name);
	read->event.category.length = xt_unescape_text(read->event.category);
	unescape_value(&read->pid);
	unescape_value(&read->tid);
	xt_unescape(&read->args);
	xt_unescape(&read->others);
}

const char *xt_parse_event(struct xt_parser *parser, const char *at, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;
	struct fields fields = {.phase = XT_PLAIN("")};

	*event = (struct xt_trace_event){.category = XT_PLAIN(""), .name = XT_PLAIN("")};
	read->pid = read->tid = (struct xt_value){.key_is_plain = true};
	read->args.count = read->others.count = 0;
	parser->has_escapes = false;

	const char *end = parse_members(parser, at, read, &fields);

	if (!end)
		return NULL;
	if (fields.phase.length != 1 || !fields.phase.is_plain)
		return xt_parse_failure(parser, at, "a trace event, which has a one-letter \"ph\"");
	event->phase = (enum xt_phase)fields.phase.bytes[0];

	bool is_slice = event->phase == XT_PHASE_SLICE, is_timed = event->phase != XT_PHASE_METADATA;

	if (is_slice && !(fields.start.at && fields.duration.at))
		return xt_parse_failure(parser, at, "a slice with both \"ts\" and \"dur\"");
	if (is_timed && fields.start.at && !fields.start.is_valid)
		return xt_parse_failure(parser, fields.start.at,
					"a number of microseconds below 4.6e15 for \"ts\"");
	if (is_slice && (!fields.duration.is_valid || fields.start.ns + fields.duration.ns >= XT_VALUE_LIMIT))
		return xt_parse_failure(parser, fields.duration.at,
					"a number of microseconds below 4.6e15 for \"dur\"");
	event->start = !is_timed ? 0 : fields.start.at ? fields.start.ns : -1;
	event->end = event->start + (is_slice ? fields.duration.ns : 0);
	if (parser->has_escapes)
		unescape_event(read);
	event->pid = track_number(&read->pid);
	event->tid = track_number(&read->tid);
	xt_read_event_update(read);
	return end;
}
