/* Filters on names. A list's items may hold `*`, and one that starts with `-` excludes. A name passes if it
 * matches no exclusion, and matches an inclusion or there is none. Letter case is ignored. */
#pragma once

#include "common/words.h"

/* An item without `*` matches any name that contains it. A kernel has two names: as given, and demangled. */
bool xt_kernel_passes(const struct xt_words *patterns, const char *name, const char *readable_name);

/* An item without `*` is a function's whole name or a family: core, tools or sysman. */
bool xt_call_passes(const struct xt_words *patterns, const char *name);

/* The first item that matches no traced function, or NULL. */
const char *xt_calls_find_unmatched(const struct xt_words *patterns);
