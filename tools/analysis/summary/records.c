#include "tools/analysis/summary/records.h"

#include <float.h>
#include <math.h>

#include "tools/analysis/base/summary_format.h"
#include "tools/analysis/support/alloc.h"

/* Sums of reals up to this stay finite. */
#define REAL_LIMIT 1e150

static bool check(struct xt_record_reader *reader, bool holds, const char *member, const char *fault)
{
	if (!holds && !reader->fault) {
		reader->member = member;
		reader->fault = fault;
	}
	return holds;
}

static bool as_integer(const struct xt_value *value, int64_t *number)
{
	*number = xt_min((int64_t)value->number, XT_VALUE_LIMIT - 1);
	return value->kind == XT_VALUE_UNSIGNED ? value->number <= XT_VALUE_LIMIT
						: value->kind == XT_VALUE_SIGNED && *number > -XT_VALUE_LIMIT;
}

static bool read_object(struct xt_record_reader *reader, const struct xt_member *field, void *record,
			const struct xt_value *object)
{
	return check(reader, object->kind == XT_VALUE_OBJECT, field->name, "is not an object") &&
	       xt_read_members(reader, field->of, record, object + 1, xt_value_after(object) - 1) &&
	       check(reader, !field->of->restore || field->of->restore(record), field->name,
		     "lacks a member, or has some that contradict each other");
}

static bool read_buckets(struct xt_durations *durations, const struct xt_value *buckets)
{
	int64_t place = 0, count = 0, number;

	for (XT_EACH_PART(bucket, buckets)) {
		if (!as_integer(bucket, &number) || place >= durations->bucket_count)
			return false;
		if (number >= 0)
			count = xt_sum(count, (int64_t)(durations->buckets[place] = (uint64_t)number));
		place += number < 0 ? -number : 1;
	}
	return count == durations->count;
}

// clang-format off
#define XT_RECORD struct xt_durations
static const struct xt_fields statistics = XT_FIELDS(
	XT_FIELD(count, XT_SUM),
	XT_FIELD(total, XT_SUM),
	XT_FIELD(min, XT_LEAST),
	XT_FIELD(max, XT_MOST),
	XT_FIELD(mean, XT_KEEP),
	XT_FIELD(squared_deviations, XT_KEEP),
);
#undef XT_RECORD
// clang-format on

static bool read_durations(struct xt_record_reader *reader, const char *name, struct xt_durations *sum,
			   const struct xt_value *value)
{
	struct xt_durations part = {0};
	bool is_read =
		read_object(reader, &(struct xt_member){.name = name, .of = &statistics}, &part, value) &&
		check(reader, part.min >= 0 && part.min <= part.max && part.total >= 0, name,
		      "has a negative time, or a minimum above its maximum");

	if (is_read && part.count && !xt_durations_make_buckets(&part))
		xt_out_of_memory();
	is_read = is_read && check(reader, read_buckets(&part, XT_MEMBER(value, "buckets")), name,
				   "has buckets that do not match its count, minimum and maximum");
	if (is_read && !sum->count)
		*sum = part;
	else
		xt_durations_free(&part);
	return is_read;
}

/* `numbers` is the room for a key of those. */
static bool read_key(const struct xt_member *table, const struct xt_value *value, int64_t *numbers,
		     struct xt_text *key)
{
	size_t count = 0;

	*key = xt_as_text(value);
	if (!table->key_numbers)
		return xt_is_text(value);
	for (XT_EACH_PART(number, value))
		if (count == table->key_numbers || !as_integer(number, &numbers[count++]))
			return false;
	*key = (struct xt_text){(const char *)numbers, (uint32_t)(count * sizeof *numbers), false};
	return count == table->key_numbers;
}

/* Rows beyond a table's limit share one. */
static bool read_row(struct xt_record_reader *reader, const struct xt_member *field, struct xt_table *table,
		     const struct xt_value *value)
{
	int64_t numbers[XT_KEY_NUMBERS];
	struct xt_text key;
	size_t known = table->count;

	if (!check(reader, read_key(field, XT_MEMBER(value, XT_SUMMARY_KEY), numbers, &key), field->name,
		   "has a row without a valid key"))
		return false;

	void *row = xt_must(xt_field_row(field, reader->profile, (char *)table - field->offset, key));

	if (table->count > known)
		return read_object(reader, field, row, value);

	void *part = xt_must(calloc(1, field->of->size + 1));
	bool is_read = read_object(reader, field, part, value);

	if (is_read)
		xt_fields_add(field->of, reader->profile, row, part, false);
	xt_fields_free(field->of, part);
	free(part);
	return is_read;
}

static void set_text(const struct xt_member *field, void *element, struct xt_text text)
{
	if (field->type == XT_HOLDS_TEXT) {
		*(char *)mempcpy(element, text.bytes, (size_t)xt_min(text.length, (int64_t)field->size - 1)) =
			'\0';
	} else if (field->type == XT_HOLDS_STRING) {
		free(*(char **)element);
		*(char **)element = xt_must(strndup(text.bytes, text.length));
	}
	for (unsigned i = 0; i < field->choice_count; i++)
		if (field->choices[i] && xt_text_equals(text, xt_text_of_string(field->choices[i])))
			*(unsigned *)element = i;
}

static void set_event(struct xt_trace_event **kept, const struct xt_value *object)
{
	free(*kept);
	*kept = xt_must(xt_event_copy(&(struct xt_trace_event){
		.phase = XT_PHASE_METADATA, .values = object + 1, .values_end = xt_value_after(object) - 1}));
}

static bool read_element(struct xt_record_reader *reader, const struct xt_member *field, void *element,
			 const struct xt_value *value)
{
	double real;

	switch (field->type) {
	case XT_HOLDS_INTEGER:
		return check(reader, as_integer(value, element), field->name,
			     "is not a whole number up to 2^62");
	case XT_HOLDS_REAL:
	case XT_HOLDS_FLOAT:
		if (!check(reader, xt_as_real(value, &real), field->name, "is not a number"))
			return false;
		if (field->type == XT_HOLDS_REAL)
			*(double *)element = fmax(fmin(real, REAL_LIMIT), -REAL_LIMIT);
		else
			*(float *)element = (float)fmax(fmin(real, FLT_MAX), -FLT_MAX);
		return true;
	case XT_HOLDS_TRUTH:
		*(bool *)element = xt_is_true(value);
		return check(reader, value->kind == XT_VALUE_BOOL, field->name, "is neither true nor false");
	case XT_HOLDS_STRING:
	case XT_HOLDS_TEXT:
	case XT_HOLDS_CHOICE:
		set_text(field, element, xt_as_text(value));
		return check(reader, xt_is_text(value), field->name, "is not a text");
	case XT_HOLDS_EVENT:
		if (value->kind == XT_VALUE_OBJECT)
			set_event(element, value);
		return check(reader, value->kind == XT_VALUE_OBJECT, field->name, "is not an object");
	case XT_HOLDS_DURATIONS:
		return read_durations(reader, field->name, element, value);
	case XT_HOLDS_PART:
		return read_object(reader, field, element, value);
	case XT_HOLDS_TABLE:
		for (XT_EACH_PART(row, value))
			if (!read_row(reader, field, element, row))
				return false;
		return check(reader, value->kind == XT_VALUE_ARRAY, field->name, "is not a list");
	}
	return true;
}

/* A later release's array may be longer. */
static bool read_member(struct xt_record_reader *reader, const struct xt_member *field, void *record,
			const struct xt_value *value)
{
	size_t index = 0;

	if (!field->length)
		return read_element(reader, field, xt_field_at(field, record, 0), value);
	for (XT_EACH_PART(part, value)) {
		if (index == field->length)
			break;
		if (field->is_list)
			*xt_field_used(field, record) =
				xt_max(*xt_field_used(field, record), (int64_t)index + 1);
		if (part->kind != XT_VALUE_NULL &&
		    !read_element(reader, field, xt_field_at(field, record, index), part))
			return false;
		index++;
	}
	return check(reader, value->kind == XT_VALUE_ARRAY, field->name, "is not a list");
}

bool xt_read_members(struct xt_record_reader *reader, const struct xt_fields *fields, void *record,
		     const struct xt_value *first, const struct xt_value *end)
{
	for (XT_EACH_VALUE(value, first, end)) {
		const struct xt_member *field = fields->first;

		while (field->name && (!value->key_length || *field->name != *value->key ||
				       strncmp(field->name, value->key, value->key_length) != 0 ||
				       field->name[value->key_length]))
			field++;
		if (field->name && value->kind != XT_VALUE_NULL && !read_member(reader, field, record, value))
			return false;
	}
	return true;
}
