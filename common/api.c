#include "common/api.h"

#include <stdlib.h>

static int compare_name(const void *name, const void *function)
{
	return strcmp(name, xt_names + ((const struct xt_function *)function)->name.offset);
}

int xt_function_find(const char *name)
{
	const struct xt_function *found =
		bsearch(name, xt_functions, XT_FUNCTION_COUNT, sizeof *found, compare_name);

	return found ? (int)(found - xt_functions) : -1;
}

enum xt_call_kind xt_call_kind_of(const char *name)
{
	int function = xt_function_find(name);

	return function < 0 ? XT_CALL_OTHER : xt_functions[function].kind;
}

const struct xt_enumerator *xt_enum_find(unsigned enumeration, uint32_t value)
{
	const struct xt_enumerator *first = &xt_enumerators[xt_enums[enumeration].first];

	for (unsigned i = 0; i < xt_enums[enumeration].count; i++)
		if (first[i].value == value)
			return &first[i];
	return NULL;
}

const char *xt_api_result_name(enum xt_api_id api, uint32_t result)
{
	const struct xt_enumerator *found = xt_enum_find(xt_apis[api].result_enum, result);

	return found ? xt_names + found->name.offset : "an unknown result";
}

uint16_t xt_link_type(unsigned family, uint32_t stype)
{
	for (size_t i = 0; i < xt_link_count; i++)
		if (xt_links[i].stype == stype && xt_links[i].family == family)
			return xt_links[i].type;
	return xt_link_bases[family];
}
