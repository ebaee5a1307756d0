#include "common/number_list.h"

#include "common/text.h"

bool xt_number_list_next(const char **cursor, int *first, int *last)
{
	while (**cursor == ',' || xt_is_space(**cursor))
		++*cursor;

	const char *at = *cursor;

	if (!xt_scan_number(&at, 10, first))
		return false;
	*last = *first;
	if (*at == '-') {
		at++;
		if (!xt_scan_number(&at, 10, last))
			return false;
	}
	if (*first > *last || (*at && *at != ','))
		return false;
	*cursor = at;
	return true;
}

bool xt_number_list_is_valid(const char *list)
{
	bool has_item = false;

	for (int first, last; xt_number_list_next(&list, &first, &last);)
		has_item = true;
	return has_item && !*list;
}

bool xt_number_list_has(const char *list, int number)
{
	for (int first, last; xt_number_list_next(&list, &first, &last);)
		if (first <= number && number <= last)
			return true;
	return false;
}
