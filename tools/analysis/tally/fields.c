#include "tools/analysis/tally/fields.h"

#include <stdlib.h>

const struct xt_fields xt_count_fields = {
	sizeof(int64_t),
	.first = (const struct xt_member[]){{"count", XT_HOLDS_INTEGER, .size = sizeof(int64_t)}, {0}}};
const struct xt_fields xt_durations_fields = {
	sizeof(struct xt_durations), .restore = xt_durations_have_any,
	.first = (const struct xt_member[]){
		{"durations", XT_HOLDS_DURATIONS, .size = sizeof(struct xt_durations)}, {0}}};
const struct xt_fields xt_no_fields = {.first = (const struct xt_member[]){{0}}};

int64_t *xt_field_used(const struct xt_member *field, const void *record)
{
	return (int64_t *)((char *)record + field->used_offset);
}

size_t xt_field_count(const struct xt_member *field, const void *record)
{
	return field->is_list ? (size_t)*xt_field_used(field, record) : field->length ?: 1;
}

static void free_table(const struct xt_fields *fields, struct xt_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		xt_fields_free(fields, table->records[i]);
	xt_table_free(table, NULL);
}

void xt_fields_free(const struct xt_fields *fields, void *record)
{
	for (XT_EACH_FIELD(field, fields)) {
		for (size_t i = 0; field->type >= XT_HOLDS_STRING && i < xt_field_count(field, record); i++) {
			void *element = xt_field_at(field, record, i);

			if (field->type == XT_HOLDS_STRING || field->type == XT_HOLDS_EVENT)
				free(*(void **)element);
			else if (field->type == XT_HOLDS_DURATIONS)
				xt_durations_free(element);
			else if (field->type == XT_HOLDS_PART)
				xt_fields_free(field->of, element);
			else if (field->type == XT_HOLDS_TABLE)
				free_table(field->of, element);
		}
	}
}
