/* Finds a name as code outside the global scope would, were it not for our exports. */
#pragma once

#include <stdbool.h>

bool xt_is_own_export(const void *address);

/* In the library that holds `code` and in those that it needs. NULL if none has the name. */
void *xt_scope_find(const void *code, const char *name);

/* In any loaded library. */
void *xt_scopes_find(const char *name);
