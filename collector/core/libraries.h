/* The real functions behind those that we stand in front of. */
#pragma once

#include <stdatomic.h>

#include "common/api.h"

typedef void *xt_dlsym_fn(void *handle, const char *name);

/* The dlsym that ours stands in front of. Safe before any constructor has run. */
xt_dlsym_fn *xt_next_dlsym(void);

/* The export of this name in the API's library; NULL if it has none, or the process has not loaded it. From
 * the first success on, the library stays loaded. */
void *xt_library_symbol(enum xt_api_id api, const char *name);

/* Whether it lies in a file that has one of the other names of the API's library. Accepts NULL. */
bool xt_is_in_copy_of_library(enum xt_api_id api, const void *address);

/* Fills in the API's part of the table below, with `missing` for what its library lacks. The tracer's threads
 * must not use the dynamic linker, so this comes first. */
void xt_library_bind(enum xt_api_id api, void *missing);

extern _Atomic(void *) xt_driver_table[XT_FUNCTION_COUNT] __attribute__((visibility("hidden")));

/* For the tracer's own calls, which are never traced, as in XT_REAL(clFlush)(queue). */
#define XT_REAL(name)                                                                                        \
	((__typeof__(name) *)atomic_load_explicit(&xt_driver_table[XT_##name], memory_order_relaxed))
