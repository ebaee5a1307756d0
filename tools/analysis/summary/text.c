#include "tools/analysis/summary/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tools/analysis/base/summary_format.h"
#include "writer/formats/digits.h"
#include "writer/formats/json.h"

enum { LONGEST_PRINT = 512 };

/* Whether something of about this size may be written. If not, the text is full. */
static bool has_room(struct xt_summary_text *text, size_t size)
{
	if (!xt_summary_is_full(text) && size > (size_t)(text->limit - text->at))
		text->at = text->limit + 1;
	return !xt_summary_is_full(text);
}

void xt_summary_print(struct xt_summary_text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (has_room(text, 1))
		text->at += xt_min(vsnprintf(text->at, LONGEST_PRINT, format, arguments), LONGEST_PRINT);
	va_end(arguments);
}

void xt_summary_close(struct xt_summary_text *text, char bracket)
{
	if (has_room(text, 1)) {
		text->at -= text->at[-1] == ',';
		*text->at++ = bracket;
	}
}

static void write_comma(struct xt_summary_text *text)
{
	if (has_room(text, 1))
		*text->at++ = ',';
}

static void write_integer(struct xt_summary_text *text, int64_t number)
{
	if (has_room(text, 1))
		text->at = xt_write_signed(text->at, number);
	write_comma(text);
}

/* With enough digits to read back the same. */
static void write_real(struct xt_summary_text *text, double number, int digits)
{
	if (number > -1e15 && number < 1e15 && number == (double)(int64_t)number)
		write_integer(text, (int64_t)number);
	else
		xt_summary_print(text, "%.*g,", digits, isfinite(number) ? number : 0);
}

static void write_text(struct xt_summary_text *text, const char *bytes, size_t length)
{
	if (has_room(text, length))
		text->at = xt_json_write_text(text->at, bytes, length);
	write_comma(text);
}

void xt_summary_write_arguments(struct xt_summary_text *text, const struct xt_trace_event *event)
{
	if (has_room(text, xt_event_size(event)))
		text->at = xt_json_write_object(text->at, event->values, event->values_end);
	write_comma(text);
}

/* In the histogram, a negative number stands for that many empty buckets. */
static void write_durations(struct xt_summary_text *text, const struct xt_durations *durations)
{
	int empty = 0;

	xt_summary_print(text,
			 "{\"count\":%" PRId64 ",\"total\":%" PRId64 ",\"min\":%" PRId64 ",\"max\":%" PRId64
			 ",\"mean\":",
			 durations->count, durations->total, durations->min, durations->max);
	write_real(text, durations->mean, 17);
	xt_summary_print(text, "\"squared_deviations\":");
	write_real(text, durations->squared_deviations, 17);
	xt_summary_print(text, "\"buckets\":[");
	for (int i = 0; i < durations->bucket_count; i++) {
		if (!durations->buckets[i]) {
			empty++;
			continue;
		}
		if (empty)
			write_integer(text, -empty);
		write_integer(text, (int64_t)durations->buckets[i]);
		empty = 0;
	}
	xt_summary_close(text, ']');
	xt_summary_print(text, "},");
}

static void write_members(struct xt_summary_text *text, const struct xt_fields *fields, const void *record)
{
	for (XT_EACH_FIELD(field, fields))
		xt_summary_write_member(text, field, record);
	xt_summary_close(text, '}');
	write_comma(text);
}

void xt_summary_write_row(struct xt_summary_text *text, const struct xt_member *table, const void *row)
{
	const char *key = xt_table_key(row);

	xt_summary_print(text, "{\"" XT_SUMMARY_KEY "\":%s", table->key_numbers ? "[" : "");
	if (table->key_numbers) {
		for (size_t i = 0; i < table->key_numbers; i++) {
			int64_t number;

			write_integer(text,
				      *(int64_t *)memcpy(&number, key + i * sizeof number, sizeof number));
		}
		xt_summary_close(text, ']');
		write_comma(text);
	} else {
		write_text(text, key, xt_table_key_length(row));
	}
	write_members(text, table->of, row);
}

static void write_table(struct xt_summary_text *text, const struct xt_member *field,
			const struct xt_table *table)
{
	xt_summary_print(text, "[");
	for (size_t i = 0; i < table->count && !xt_summary_is_full(text); i++)
		xt_summary_write_row(text, field, table->records[i]);
	xt_summary_close(text, ']');
	write_comma(text);
}

static const char *string_of(const struct xt_member *field, const void *element)
{
	if (field->type == XT_HOLDS_CHOICE)
		return *(const unsigned *)element < field->choice_count
			       ? field->choices[*(const unsigned *)element]
			       : NULL;
	return field->type == XT_HOLDS_STRING ? *(char *const *)element : element;
}

static void write_element(struct xt_summary_text *text, const struct xt_member *field, const void *element)
{
	const char *string;

	switch (field->type) {
	case XT_HOLDS_INTEGER:
		write_integer(text, *(const int64_t *)element);
		break;
	case XT_HOLDS_REAL:
		write_real(text, *(const double *)element, 17);
		break;
	case XT_HOLDS_FLOAT:
		write_real(text, *(const float *)element, 9);
		break;
	case XT_HOLDS_TRUTH:
		xt_summary_print(text, *(const bool *)element ? "true," : "false,");
		break;
	case XT_HOLDS_STRING:
	case XT_HOLDS_TEXT:
	case XT_HOLDS_CHOICE:
		if ((string = string_of(field, element)))
			write_text(text, string, strlen(string));
		else
			xt_summary_print(text, "null,");
		break;
	case XT_HOLDS_EVENT:
		if (*(void *const *)element)
			xt_summary_write_arguments(text, *(struct xt_trace_event *const *)element);
		else
			xt_summary_print(text, "null,");
		break;
	case XT_HOLDS_DURATIONS:
		write_durations(text, element);
		break;
	case XT_HOLDS_PART:
		xt_summary_print(text, "{");
		write_members(text, field->of, element);
		break;
	case XT_HOLDS_TABLE:
		write_table(text, field, element);
		break;
	}
}

static bool is_zero(const char *bytes, size_t size)
{
	return !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

void xt_summary_write_member(struct xt_summary_text *text, const struct xt_member *field, const void *record)
{
	size_t count = xt_field_count(field, record);

	while (count && !field->is_list && is_zero(xt_field_at(field, record, count - 1), field->size))
		count--;
	if (!count)
		return;
	xt_summary_print(text, "\"%s\":%s", field->name, field->length ? "[" : "");
	for (size_t i = 0; i < count; i++)
		write_element(text, field, xt_field_at(field, record, i));
	if (field->length) {
		xt_summary_close(text, ']');
		write_comma(text);
	}
}
