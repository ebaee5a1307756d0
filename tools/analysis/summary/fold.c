#include "tools/analysis/summary/fold.h"

#include <stdlib.h>

#include "tools/analysis/tally/profile.h"

/* A table in a row gets this part of what the row's table gets. */
enum { INNER_SHARE = 8 };

struct row {
	void *record;
	double weight;
	size_t size, index;
};

static double weight_of(const struct xt_member *first, const void *record)
{
	const void *value = xt_field_at(first, record, 0);

	if (first->name && first->type == XT_HOLDS_DURATIONS)
		return (double)((const struct xt_durations *)value)->total;
	if (first->name && first->type == XT_HOLDS_INTEGER)
		return (double)*(const int64_t *)value;
	return first->type == XT_HOLDS_REAL ? *(const double *)value : 0;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return XT_ORDER(y->weight, x->weight) ?: XT_ORDER(x->index, y->index);
}

static struct xt_text shared_key(const struct xt_member *table)
{
	static const int64_t zeros[XT_KEY_NUMBERS];

	return table->key_numbers ? (struct xt_text){(const char *)zeros,
						     (uint32_t)(table->key_numbers * sizeof *zeros), false}
				  : XT_PLAIN(XT_OTHER_NAME);
}

/* Returns the shared row, or NULL without memory. */
static void *keep_heaviest(struct xt_profile *profile, const struct xt_member *field, struct xt_table *table,
			   const struct row *rows, size_t room)
{
	struct xt_text shared = shared_key(field);
	struct xt_table kept = {0};
	struct xt_profile limits = {0};

	for (const struct row *row = rows; row < rows + table->count; row++) {
		struct xt_text key = xt_table_key_text(row->record);
		size_t known = kept.count;

		if (row->size > room)
			key = shared;
		else
			room -= row->size;

		void *to = xt_profile_record(&limits, &kept, key.bytes, key.length, field->of->size);

		if (kept.count > known) {
			memcpy(to, row->record, field->of->size);
			continue;
		}
		if (to)
			xt_fields_add(field->of, &limits, to, row->record, false);
		xt_fields_free(field->of, row->record);
	}
	xt_table_free(table, NULL);
	*table = kept;
	profile->is_folded = true;
	profile->lacks_memory |= limits.lacks_memory;
	return xt_table_find(table, shared.bytes, shared.length);
}

static void fold_table(struct xt_profile *profile, const struct xt_member *field, struct xt_table *table,
		       size_t most, struct xt_summary_text scratch)
{
	struct row *rows = calloc(table->count, sizeof *rows);
	size_t size = 0;

	profile->lacks_memory |= !rows;
	for (size_t i = 0; rows && i < table->count; i++) {
		struct xt_summary_text text = scratch;
		void *record = table->records[i];

		xt_summary_fold(profile, field->of, record, most / INNER_SHARE, scratch);
		xt_summary_write_row(&text, field, record);
		rows[i] = (struct row){record, weight_of(field->of->first, record),
				       (size_t)(text.at - scratch.at), i};
		size += rows[i].size;
	}
	if (size > most && !field->is_never_folded) {
		qsort(rows, table->count, sizeof *rows, heaviest_first);

		void *shared = keep_heaviest(profile, field, table, rows, most);

		if (shared)
			xt_summary_fold(profile, field->of, shared, most / INNER_SHARE, scratch);
	}
	free(rows);
}

void xt_summary_fold(struct xt_profile *profile, const struct xt_fields *fields, void *record, size_t most,
		     struct xt_summary_text scratch)
{
	for (XT_EACH_FIELD(field, fields)) {
		for (size_t i = 0; field->of && i < xt_field_count(field, record); i++) {
			void *element = xt_field_at(field, record, i);

			if (field->type == XT_HOLDS_PART)
				xt_summary_fold(profile, field->of, element, most, scratch);
			else if (((struct xt_table *)element)->count)
				fold_table(profile, field, element, most, scratch);
		}
	}
}
