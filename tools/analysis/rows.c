#include "tools/analysis/rows.h"

#include <math.h>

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
