/* What the text of a JSON number or string stands for. */
#pragma once

#include "tools/analysis/base/values.h"

/* A number of microseconds in JSON's notation, as nanoseconds. Exact, since it never passes through a double.
 * False for anything else, or at XT_VALUE_LIMIT and beyond. */
bool xt_parse_microseconds(const char *at, const char *end, int64_t *ns);

/* Decodes the escapes where the text lies, and returns its new length. */
uint32_t xt_unescape_text(struct xt_text text);
