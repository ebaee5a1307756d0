/* Lists of numbers and ranges as users write them, such as "0-3,8". */
#pragma once

#include <stdbool.h>

#define XT_NUMBER_LIST_FORM "write numbers and rising ranges, as in 0-3,8"

/* Reads the next item, skipping empty ones. False at the end of the list, and at a bad item, on which the
 * cursor then rests. */
bool xt_number_list_next(const char **cursor, int *first, int *last);

/* Whether the list has an item and no bad one. */
bool xt_number_list_is_valid(const char *list);

bool xt_number_list_has(const char *list, int number);
