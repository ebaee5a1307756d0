/* Building and reading the arrays of objects that reports are made of. */
#pragma once

#include <jansson.h>

#include "tools/analysis/base/values.h"
#include "tools/analysis/support/alloc.h"

/* JSON strings from any bytes, of which those that are not UTF-8 are replaced. */
json_t *xt_json_text(struct xt_text text);
json_t *xt_json_string(const char *bytes);

/* The sizes of a grid or a block; null if all are 0. */
json_t *xt_json_triple(const int64_t sizes[3]);

/* Members of an object, or "" and 0 if there is none of that type. */
const char *xt_get_text(const json_t *object, const char *key);
int64_t xt_get_integer(const json_t *object, const char *key);
double xt_get_number(const json_t *object, const char *key);

/* Sets a member, taking over the value. Returns the value. */
json_t *xt_set(json_t *object, const char *key, json_t *value);

void xt_set_integer(json_t *object, const char *key, int64_t value);

void xt_set_text_or_null(json_t *object, const char *key, const char *text);

/* Null unless the quotient is finite. */
void xt_set_ratio(json_t *object, const char *key, double dividend, double divisor);

/* Appends an object with one text member, and returns it. */
json_t *xt_add_row(json_t *rows, const char *key, const char *text);

/* Appends a text to the object's array of that key, and frees it. */
void xt_add_sentence(json_t *object, const char *key, char *sentence);

/* Highest first, by size without sign. Rows that tie stay in their order. */
void xt_sort_rows(json_t *rows, const char *key);

int64_t xt_sum_rows(const json_t *rows, const char *key);

/* The heads of `for` loops. The first also declares ROW_index. */
#define XT_EACH_ROW(row, rows)                                                                               \
	size_t row##_index = 0;                                                                              \
	((row) = json_array_get(rows, row##_index));                                                         \
	row##_index++
#define XT_EACH_MEMBER(key, value, object)                                                                   \
	void *key##_place = json_object_iter(object);                                                        \
	((key) = json_object_iter_key(key##_place)) && ((value) = json_object_iter_value(key##_place));      \
	key##_place = json_object_iter_next(object, key##_place)
