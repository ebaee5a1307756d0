/* The real functions behind those that we stand in front of. */
#pragma once

#include "common/api.h"

typedef void *xt_dlsym_fn(void *handle, const char *name);

/* The dlsym that ours stands in front of. Safe before any constructor has run. */
xt_dlsym_fn *xt_next_dlsym(void);

/* The export of this name in the API's library; NULL if it has none, or the process has not loaded it. From
 * the first success on, the library stays loaded. */
void *xt_library_symbol(enum xt_api_id api, const char *name);
