#include "tools/analysis/support/rows.h"

#include <math.h>

json_t *xt_json_text(struct xt_text text)
{
	char *valid = xt_must(malloc(3 * (size_t)text.length + 1));
	json_t *string = json_stringn_nocheck(valid, (size_t)(xt_write_utf8(valid, text) - valid));

	free(valid);
	return xt_must(string);
}

json_t *xt_json_string(const char *bytes)
{
	return xt_json_text(xt_text_of_string(bytes));
}

json_t *xt_json_triple(const int64_t sizes[3])
{
	if (!(sizes[0] | sizes[1] | sizes[2]))
		return json_null();
	return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

const char *xt_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

int64_t xt_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double xt_get_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

json_t *xt_set(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value))
		xt_out_of_memory();
	return value;
}

void xt_set_integer(json_t *object, const char *key, int64_t value)
{
	xt_set(object, key, json_integer(value));
}

void xt_set_text_or_null(json_t *object, const char *key, const char *text)
{
	xt_set(object, key, text ? xt_json_string(text) : json_null());
}

void xt_set_ratio(json_t *object, const char *key, double dividend, double divisor)
{
	xt_set(object, key,
	       divisor && isfinite(dividend / divisor) ? json_real(dividend / divisor) : json_null());
}

json_t *xt_add_row(json_t *rows, const char *key, const char *text)
{
	json_t *row = json_object();

	if (json_array_append_new(rows, row))
		xt_out_of_memory();
	xt_set(row, key, xt_json_string(text));
	return row;
}

void xt_add_sentence(json_t *object, const char *key, char *sentence)
{
	json_array_append_new(json_object_get(object, key), xt_json_string(sentence));
	free(sentence);
}

struct ranked_row {
	double size;
	size_t place;
	json_t *row;
};

static int by_size(const void *a, const void *b)
{
	const struct ranked_row *x = a, *y = b;

	return XT_ORDER(y->size, x->size) ?: XT_ORDER(x->place, y->place);
}

void xt_sort_rows(json_t *rows, const char *key)
{
	size_t count = json_array_size(rows);
	struct ranked_row *ranked = xt_must(calloc(count + 1, sizeof *ranked));
	json_t *row;

	for (XT_EACH_ROW(row, rows))
		ranked[row_index] =
			(struct ranked_row){fabs(xt_get_number(row, key)), row_index, json_incref(row)};
	qsort(ranked, count, sizeof *ranked, by_size);
	for (size_t i = 0; i < count; i++)
		json_array_set_new(rows, i, ranked[i].row);
	free(ranked);
}

int64_t xt_sum_rows(const json_t *rows, const char *key)
{
	const json_t *row;
	int64_t sum = 0;

	for (XT_EACH_ROW(row, rows))
		sum = xt_sum(sum, xt_get_integer(row, key));
	return sum;
}
