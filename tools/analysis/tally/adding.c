/* Adds two records by their fields (fields.h). */
#include "tools/analysis/tally/profile.h"

#define COMBINED(rule, a, b, total)                                                                          \
	((rule) == XT_SUM     ? (total)                                                                      \
	 : (rule) == XT_MOST  ? ((a) > (b) ? (a) : (b))                                                      \
	 : (rule) == XT_LEAST ? ((a) < (b) ? (a) : (b))                                                      \
	 : (a) != 0           ? (a)                                                                          \
			      : (b))

static int64_t add_integers(enum xt_member_rule rule, int64_t a, int64_t b)
{
	return COMBINED(rule, a, b, xt_max(xt_sum(a, b), 1 - XT_VALUE_LIMIT));
}

static double add_reals(enum xt_member_rule rule, double a, double b)
{
	return COMBINED(rule, a, b, a + b);
}

void *xt_field_row(const struct xt_member *field, struct xt_profile *profile, void *owner, struct xt_text key)
{
	struct xt_table *table = xt_field_at(field, owner, 0);

	if (field->row)
		return field->row(profile, owner, key);
	return field->key_numbers
		       ? xt_profile_numbered_row(profile, table, key.bytes, key.length, field->of->size)
		       : xt_profile_row(profile, table, key, field->of->size);
}

static void add_table(const struct xt_member *field, struct xt_profile *profile, void *owner,
		      const struct xt_table *part)
{
	const struct xt_table *sum = xt_field_at(field, owner, 0);

	for (size_t i = 0; i < part->count; i++) {
		void *from = part->records[i];
		size_t known = sum->count;
		void *to = xt_field_row(field, profile, owner, xt_table_key_text(from));

		if (to)
			xt_fields_add(field->of, profile, to, from, sum->count > known);
	}
}

static void move(void *to, void *from, size_t size)
{
	memcpy(to, from, size);
	memset(from, 0, size);
}

static void add_element(const struct xt_member *field, struct xt_profile *profile, void *to, void *from,
			bool is_new)
{
	enum xt_member_rule rule = is_new ? XT_KEEP : field->rule;

	switch (field->type) {
	case XT_HOLDS_INTEGER:
		*(int64_t *)to = add_integers(rule, *(int64_t *)to, *(int64_t *)from);
		break;
	case XT_HOLDS_REAL:
		*(double *)to = add_reals(rule, *(double *)to, *(double *)from);
		break;
	case XT_HOLDS_FLOAT:
		*(float *)to = (float)add_reals(rule, *(float *)to, *(float *)from);
		break;
	case XT_HOLDS_TRUTH:
		*(bool *)to = add_integers(rule, *(bool *)to, *(bool *)from);
		break;
	case XT_HOLDS_CHOICE:
		*(unsigned *)to = *(unsigned *)to ?: *(unsigned *)from;
		break;
	case XT_HOLDS_STRING:
	case XT_HOLDS_EVENT:
		if (!*(void **)to)
			move(to, from, field->size);
		break;
	case XT_HOLDS_TEXT:
		if (!*(char *)to)
			move(to, from, field->size);
		break;
	case XT_HOLDS_DURATIONS:
		profile->lacks_memory |= !xt_durations_join(to, from);
		break;
	case XT_HOLDS_PART:
		xt_fields_add(field->of, profile, to, from, is_new);
		break;
	case XT_HOLDS_TABLE:
		add_table(field, profile, (char *)to - field->offset, from);
		break;
	}
}

void xt_fields_add(const struct xt_fields *fields, struct xt_profile *profile, void *sum, void *part,
		   bool is_new)
{
	if (fields->add) {
		fields->add(profile, sum, part);
		return;
	}
	for (XT_EACH_FIELD(field, fields)) {
		if (!field->is_list) {
			for (size_t i = 0; i < xt_field_count(field, part); i++)
				add_element(field, profile, xt_field_at(field, sum, i),
					    xt_field_at(field, part, i), is_new);
		} else if (!*xt_field_used(field, sum)) {
			move(xt_field_at(field, sum, 0), xt_field_at(field, part, 0),
			     field->length * field->size);
			move(xt_field_used(field, sum), xt_field_used(field, part), sizeof(int64_t));
		}
	}
}
