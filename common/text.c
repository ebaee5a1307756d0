#include "common/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool xt_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

int xt_lower_case(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool xt_equal_ignoring_case(const char *a, const char *b)
{
	for (; xt_lower_case(*a) == xt_lower_case(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

bool xt_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool xt_ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

bool xt_has_suffix(const char *path, const char *suffix)
{
	return strlen(path) >= strlen(suffix) &&
	       xt_equal_ignoring_case(path + strlen(path) - strlen(suffix), suffix);
}

char *xt_trimmed_copy(const char *text, size_t length)
{
	for (; length && xt_is_space(*text); length--)
		text++;
	while (length && xt_is_space(text[length - 1]))
		length--;
	return strndup(text, length);
}

/* INT_MAX for a character that is no digit in any base. */
static int digit_value(char c)
{
	int lower = xt_lower_case(c);

	if (lower >= '0' && lower <= '9')
		return lower - '0';
	return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : INT_MAX;
}

bool xt_scan_number(const char **cursor, int base, int *number)
{
	const char *at = *cursor;
	int value = 0;

	while (xt_is_space(*at))
		at++;
	if (digit_value(*at) >= base)
		return false;
	for (; digit_value(*at) < base; at++) {
		if (value > (INT_MAX - digit_value(*at)) / base)
			return false;
		value = value * base + digit_value(*at);
	}
	while (xt_is_space(*at))
		at++;
	*cursor = at;
	*number = value;
	return true;
}

bool xt_parse_number(const char *text, int *number)
{
	return xt_scan_number(&text, 10, number) && !*text;
}

bool xt_append(char *buffer, size_t size, const char *format, ...)
{
	static const char ellipsis[] = "...";
	size_t used = strlen(buffer);
	va_list arguments;

	va_start(arguments, format);
	int added = vsnprintf(buffer + used, size - used, format, arguments);
	va_end(arguments);
	if (added >= 0 && (size_t)added < size - used)
		return true;
	if (size >= sizeof(ellipsis))
		memcpy(buffer + size - sizeof(ellipsis), ellipsis, sizeof(ellipsis));
	return false;
}
