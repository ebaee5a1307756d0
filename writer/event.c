#include "writer/event.h"

#include <string.h>

struct xt_text xt_text_of(const char *bytes, size_t length)
{
	bool is_plain = true;

	for (size_t i = 0; i < length; i++)
		is_plain &= bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '"' && bytes[i] != '\\';
	return (struct xt_text){bytes, (uint32_t)length, is_plain};
}

struct xt_text xt_text_of_string(const char *string)
{
	return xt_text_of(string, strlen(string));
}
