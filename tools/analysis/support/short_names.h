/* Shortens the names in a table so that different ones stay different. */
#pragma once

#include "tools/analysis/support/rows.h"

/* A new object that gives, for the text that each row has under `key`, one of at most `width` (8 or more)
 * columns. Names that xt_shorten makes equal show where they differ, or failing that get a number. */
json_t *xt_short_names(const json_t *rows, const char *key, size_t width);

/* The short form of a text, or the text itself if `names` is NULL or lacks it. */
static inline const char *xt_short_name(const json_t *names, const char *text)
{
	return json_string_value(json_object_get(names, text)) ?: text;
}
