/* An event as every output format receives it: times converted, track chosen and arguments decoded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct xt_text {
	const char *bytes;
	uint32_t length;
	bool is_plain; /* printable ASCII without quote or backslash; else it may be any bytes at all */
};

#define XT_PLAIN(literal) ((struct xt_text){literal, sizeof(literal) - 1, true})
#define XT_NO_KEY ((struct xt_text){NULL, 0, true})

enum xt_value_kind {
	XT_VALUE_UNSIGNED,
	XT_VALUE_SIGNED,
	XT_VALUE_ADDRESS,
	XT_VALUE_DURATION, /* nanoseconds, shown as microseconds */
	XT_VALUE_REAL,
	XT_VALUE_BOOL,
	XT_VALUE_NULL,
	XT_VALUE_TEXT,
	XT_VALUE_SYMBOL, /* a text that is the name of an enumerator, or those of flags */
	XT_VALUE_OBJECT, /* its members follow, up to the matching end */
	XT_VALUE_OBJECT_END,
	XT_VALUE_ARRAY,
	XT_VALUE_ARRAY_END,
};

struct xt_value {
	const char *key; /* NULL for an element or an end */
	uint8_t key_length;
	uint8_t kind;
	bool key_is_plain, text_is_plain;
	uint32_t text_length;
	union {
		uint64_t number;
		double real;
		const char *text;
	};
};

enum xt_phase {
	XT_PHASE_SLICE = 'X',
	XT_PHASE_INSTANT = 'i',
	XT_PHASE_COUNTER = 'C',
	XT_PHASE_METADATA = 'M'
};

enum xt_flow { XT_FLOW_NONE, XT_FLOW_OUT, XT_FLOW_IN };

enum { XT_PARTS_ROOM = 512 };

/* What events that are alike have in common, as their format encodes it: their opening, if its length is not
 * 0, and then their first members. */
struct xt_encoded_parts {
	uint16_t opening_length, members_length;
	char text[XT_PARTS_ROOM];
};

struct xt_trace_event {
	enum xt_phase phase;
	enum xt_flow flow;
	struct xt_text category, name;
	uint32_t pid, tid;
	int64_t start, end; /* nanoseconds since the trace's base */
	uint64_t flow_id;
	union {
		uint32_t flow_count; /* of a source: how many slices its arrows lead to */
		uint32_t flow_index; /* of a target: which of them it is */
	};
	const struct xt_value *values, *values_end;
	const struct xt_encoded_parts *written; /* NULL, or what takes the place of what `values` lacks */
	const struct xt_key_index *keys;        /* NULL, or where a reader finds each value by its key */
	/* NULL, or where a tally may note the rows that such events go to. With a note, a kernel lacks the
	 * values that are the same at each such launch. */
	const void **rows;
};

/* Each of these fills one value and returns the place of the next. */
static inline struct xt_value *xt_put(struct xt_value *at, struct xt_text key, enum xt_value_kind kind,
				      uint64_t number)
{
	*at = (struct xt_value){key.bytes, (uint8_t)key.length, kind, key.is_plain, .number = number};
	return at + 1;
}

static inline struct xt_value *xt_put_end(struct xt_value *at, enum xt_value_kind opened)
{
	return xt_put(at, XT_NO_KEY, opened + 1, 0);
}

static inline struct xt_value *xt_put_real(struct xt_value *at, struct xt_text key, double real)
{
	xt_put(at, key, XT_VALUE_REAL, 0);
	at->real = real;
	return at + 1;
}

static inline struct xt_value *xt_put_text(struct xt_value *at, struct xt_text key, struct xt_text text)
{
	xt_put(at, key, XT_VALUE_TEXT, 0);
	at->text = text.bytes;
	at->text_length = text.length;
	at->text_is_plain = text.is_plain;
	return at + 1;
}

static inline struct xt_text xt_value_key(const struct xt_value *value)
{
	return (struct xt_text){value->key, value->key_length, value->key_is_plain};
}

static inline struct xt_text xt_value_text(const struct xt_value *value)
{
	return (struct xt_text){value->text, value->text_length, value->text_is_plain};
}

#define XT_REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The length of the well-formed UTF-8 sequence that starts here, or 0. */
size_t xt_utf8_length(const char *bytes, size_t available);

/* Copies the text with each stray byte replaced, so it grows at most threefold. Returns the end. */
char *xt_write_utf8(char *out, struct xt_text text);

/* Looks at the bytes to tell whether they are plain. */
struct xt_text xt_text_of(const char *bytes, size_t length);

struct xt_text xt_text_of_string(const char *string);
