/* Reading the values of an event (writer/formats/event.h), whether the tracer or a reader made it. A value
 * that is absent is NULL, and every function here accepts that. */
#pragma once

#include <string.h>

#include "common/inlining.h"
#include "tools/analysis/base/numbers.h"
#include "writer/formats/event.h"

static inline bool xt_text_equals(struct xt_text a, struct xt_text b)
{
	return a.length == b.length && memcmp(a.bytes, b.bytes, b.length) == 0;
}

#define XT_IS(text, literal) xt_text_equals(text, XT_PLAIN(literal))

static inline bool xt_is_container(const struct xt_value *value)
{
	return value && (value->kind == XT_VALUE_OBJECT || value->kind == XT_VALUE_ARRAY);
}

static inline bool xt_is_end(const struct xt_value *value)
{
	return value->kind == XT_VALUE_OBJECT_END || value->kind == XT_VALUE_ARRAY_END;
}

/* What follows the value and all that it contains. */
static inline const struct xt_value *xt_value_after(const struct xt_value *value)
{
	for (int depth = 0;; value++)
		if (!(depth += xt_is_container(value) - xt_is_end(value)))
			return value + 1;
}

/* The heads of `for` loops: over the parts of an object or array, and over a run of values. */
#define XT_EACH_PART(part, container)                                                                        \
	const struct xt_value *part = xt_is_container(container) ? (container) + 1 : NULL;                   \
	(part) && !xt_is_end(part);                                                                          \
	(part) = xt_value_after(part)
#define XT_EACH_VALUE(value, first, end)                                                                     \
	const struct xt_value *value = (first);                                                              \
	(value) < (end);                                                                                     \
	(value) = xt_value_after(value)

enum { XT_KEY_HASHES = 128, XT_SEARCH_FOR_KEY = UINT8_MAX };

/* For each hash of a key: 0 if no value has it, one more than the place of the only one that has if that
 * fits, or else XT_SEARCH_FOR_KEY. */
struct xt_key_index {
	uint8_t places[XT_KEY_HASHES];
};

/* Tells apart the keys of a kernel. */
static inline unsigned xt_key_hash(struct xt_text key)
{
	return key.length ? (key.bytes[0] + 2 * key.bytes[key.length - 1] + key.length) % XT_KEY_HASHES : 0;
}

/* An array's elements have no key, so only objects need stepping over. */
static inline const struct xt_value *xt_next_keyed(const struct xt_value *value)
{
	return XT_SELDOM(value->kind == XT_VALUE_OBJECT) ? xt_value_after(value) : value + 1;
}

/* Makes looking for an argument quick. The caller clears the event's `keys` before they go out of scope. */
static inline void xt_event_index(struct xt_trace_event *event, struct xt_key_index *keys)
{
	*keys = (struct xt_key_index){0};
	for (const struct xt_value *value = event->values; value < event->values_end;
	     value = xt_next_keyed(value)) {
		if (!value->key_length)
			continue;

		uint8_t *place = &keys->places[xt_key_hash(xt_value_key(value))];

		*place = *place ? XT_SEARCH_FOR_KEY
				: (uint8_t)xt_min(value - event->values + 1, XT_SEARCH_FOR_KEY);
	}
	event->keys = keys;
}

const struct xt_value *xt_event_search(const struct xt_trace_event *event, struct xt_text key);

static inline const struct xt_value *xt_event_arg(const struct xt_trace_event *event, struct xt_text key)
{
	unsigned place = event && event->keys ? event->keys->places[xt_key_hash(key)] : XT_SEARCH_FOR_KEY;

	if (place == XT_SEARCH_FOR_KEY)
		return xt_event_search(event, key);
	return place && xt_text_equals(xt_value_key(&event->values[place - 1]), key)
		       ? &event->values[place - 1]
		       : NULL;
}

const struct xt_value *xt_object_member(const struct xt_value *object, struct xt_text key);

#define XT_ARG(event, literal) xt_event_arg(event, XT_PLAIN(literal))
#define XT_MEMBER(object, literal) xt_object_member(object, XT_PLAIN(literal))

static inline bool xt_event_is_header(const struct xt_trace_event *event)
{
	return event->phase == XT_PHASE_METADATA && XT_IS(event->name, "xputrace");
}

/* A kernel, copy, fill or barrier on a device. */
static inline bool xt_event_is_work(const struct xt_trace_event *event)
{
	return XT_IS(event->category, "kernel") || XT_IS(event->category, "gpu_memcpy") ||
	       XT_IS(event->category, "gpu_memset") || XT_IS(event->category, "gpu_barrier");
}

/* False unless the value is a finite number. A duration gives microseconds. */
bool xt_as_real(const struct xt_value *value, double *real);

/* A number times `scale`, rounded. `otherwise` unless that is from 0 to below XT_VALUE_LIMIT. */
int64_t xt_as_scaled(const struct xt_value *value, int64_t scale, int64_t otherwise);

static inline int64_t xt_as_count(const struct xt_value *value, int64_t otherwise)
{
	if (value && value->kind == XT_VALUE_UNSIGNED && value->number < XT_VALUE_LIMIT)
		return (int64_t)value->number;
	return value ? xt_as_scaled(value, 1, otherwise) : otherwise;
}

/* Microseconds as nanoseconds. */
static inline int64_t xt_as_ns(const struct xt_value *value, int64_t otherwise)
{
	if (value && value->kind == XT_VALUE_DURATION && value->number < XT_VALUE_LIMIT)
		return (int64_t)value->number;
	return xt_as_scaled(value, 1000, otherwise);
}

/* An address, or a text in hexadecimal; else 0. */
uint64_t xt_as_address(const struct xt_value *value);

/* A whole number, or a text of one, which is how a trace holds those that a double cannot. False for anything
 * else, and at XT_VALUE_LIMIT and beyond. */
bool xt_as_exact(const struct xt_value *value, int64_t *number);

static inline bool xt_is_text(const struct xt_value *value)
{
	return value && (value->kind == XT_VALUE_TEXT || value->kind == XT_VALUE_SYMBOL);
}

/* The empty text for anything else. */
static inline struct xt_text xt_as_text(const struct xt_value *value)
{
	return xt_is_text(value) ? xt_value_text(value) : XT_PLAIN("");
}

static inline bool xt_is_true(const struct xt_value *value)
{
	return value && value->kind == XT_VALUE_BOOL && value->number;
}

/* The bytes that a copy of the event takes. */
size_t xt_event_size(const struct xt_trace_event *event);

/* A copy that owns all it points to, for free(); NULL without memory. Its texts end in a zero byte, so that
 * XT_COPIED_STRING reads them. */
struct xt_trace_event *xt_event_copy(const struct xt_trace_event *event);

#define XT_COPIED_STRING(copy, literal) xt_as_text(XT_ARG(copy, literal)).bytes
