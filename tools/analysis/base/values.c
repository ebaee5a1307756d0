#include "tools/analysis/base/values.h"

#include <math.h>
#include <stdlib.h>

#include "common/inlining.h"

enum { NUMBER_TEXT_SIZE = 32 };

XT_APART const struct xt_value *xt_event_search(const struct xt_trace_event *event, struct xt_text key)
{
	if (!event)
		return NULL;
	for (const struct xt_value *value = event->values; value < event->values_end;
	     value = xt_next_keyed(value))
		if (xt_text_equals(xt_value_key(value), key))
			return value;
	return NULL;
}

XT_APART const struct xt_value *xt_object_member(const struct xt_value *object, struct xt_text key)
{
	for (XT_EACH_PART(member, object))
		if (xt_text_equals(xt_value_key(member), key))
			return member;
	return NULL;
}

bool xt_as_real(const struct xt_value *value, double *real)
{
	switch (value ? value->kind : XT_VALUE_NULL) {
	case XT_VALUE_UNSIGNED:
		*real = (double)value->number;
		return true;
	case XT_VALUE_SIGNED:
		*real = (double)(int64_t)value->number;
		return true;
	case XT_VALUE_DURATION:
		*real = (double)value->number / 1000;
		return true;
	case XT_VALUE_REAL:
		*real = value->real;
		return isfinite(*real);
	default:
		return false;
	}
}

XT_APART int64_t xt_as_scaled(const struct xt_value *value, int64_t scale, int64_t otherwise)
{
	double real;

	if (!xt_as_real(value, &real) || real < 0 || real * (double)scale >= (double)XT_VALUE_LIMIT)
		return otherwise;
	if (value->kind == XT_VALUE_UNSIGNED || value->kind == XT_VALUE_SIGNED)
		return (int64_t)value->number * scale;
	return (int64_t)(real * (double)scale + 0.5); // NOLINT(bugprone-incorrect-roundings): not negative
}

/* False unless the value is a text that fits. */
static bool terminate(const struct xt_value *value, char string[NUMBER_TEXT_SIZE])
{
	struct xt_text text = xt_as_text(value);

	if (!text.length || text.length >= NUMBER_TEXT_SIZE)
		return false;
	*(char *)mempcpy(string, text.bytes, text.length) = '\0';
	return true;
}

uint64_t xt_as_address(const struct xt_value *value)
{
	char digits[NUMBER_TEXT_SIZE];

	if (value && value->kind == XT_VALUE_ADDRESS)
		return value->number;
	return terminate(value, digits) ? strtoull(digits, NULL, 16) : 0;
}

bool xt_as_exact(const struct xt_value *value, int64_t *number)
{
	char digits[NUMBER_TEXT_SIZE], *end;

	if (!terminate(value, digits))
		return (*number = xt_as_count(value, -1)) >= 0;
	*number = strtoll(digits, &end, 10);
	return !*end && *number<XT_VALUE_LIMIT && * number> - XT_VALUE_LIMIT;
}

size_t xt_event_size(const struct xt_trace_event *event)
{
	size_t size = sizeof *event + event->category.length + event->name.length + 2;

	for (const struct xt_value *value = event->values; value < event->values_end; value++)
		size += sizeof *value + value->key_length + xt_as_text(value).length + 2;
	return size;
}

static const char *copy_text(char **room, const char *bytes, size_t length)
{
	char *copy = *room;

	if (length)
		memcpy(copy, bytes, length);
	copy[length] = '\0';
	*room += length + 1;
	return copy;
}

struct xt_trace_event *xt_event_copy(const struct xt_trace_event *event)
{
	struct xt_trace_event *copy = malloc(xt_event_size(event));

	if (!copy)
		return NULL;

	struct xt_value *to = (struct xt_value *)(copy + 1);
	char *room = (char *)(to + (event->values_end - event->values));

	*copy = *event;
	copy->category.bytes = copy_text(&room, event->category.bytes, event->category.length);
	copy->name.bytes = copy_text(&room, event->name.bytes, event->name.length);
	copy->values = to;
	copy->keys = NULL;
	copy->rows = NULL;
	for (const struct xt_value *from = event->values; from < event->values_end; from++, to++) {
		*to = *from;
		if (from->key)
			to->key = copy_text(&room, from->key, from->key_length);
		if (xt_is_text(from))
			to->text = copy_text(&room, from->text, from->text_length);
	}
	copy->values_end = to;
	return copy;
}
