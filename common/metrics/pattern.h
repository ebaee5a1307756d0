/* Searching names. */
#pragma once

#include "common/settings.h"

/* Whether the pattern occurs anywhere in the text, whatever the case. A star stands for any characters. */
bool xt_pattern_occurs(const char *pattern, const char *text);

bool xt_any_pattern_occurs(const struct xt_words *patterns, const char *text);
