#include "common/metrics/pattern.h"

#include <string.h>

#include "common/text.h"

/* The end of the piece's first occurrence, or NULL. */
static const char *find_piece(const char *text, const char *piece, size_t length)
{
	for (;; text++) {
		size_t same = 0;

		while (same < length && xt_lower_case(text[same]) == xt_lower_case(piece[same]))
			same++;
		if (same == length)
			return text + length;
		if (!text[same])
			return NULL;
	}
}

bool xt_pattern_occurs(const char *pattern, const char *text)
{
	while (text && *pattern) {
		size_t length = strcspn(pattern, "*");

		text = find_piece(text, pattern, length);
		pattern += length + (pattern[length] == '*');
	}
	return text;
}

bool xt_any_pattern_occurs(const struct xt_words *patterns, const char *text)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (xt_pattern_occurs(patterns->items[i], text))
			return true;
	return false;
}
