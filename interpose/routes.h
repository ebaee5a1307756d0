/* Where each entry point continues. */
#pragma once

#include <stdatomic.h>

#include "interpose/entries.h"

extern _Atomic(void *) xt_targets[XT_ROUTES][XT_FUNCTION_COUNT] __attribute__((visibility("hidden")));

enum { XT_NAME_SIZE = 258 };

/* Writes the name under which the function's target is found. */
void xt_route_name(char name[XT_NAME_SIZE], enum xt_route route, enum xt_function_id function);

/* Looks the target up and remembers it. NULL if no library has the function. Preserves errno. */
void *xt_route_resolve(enum xt_route route, enum xt_function_id function);

/* What to hand the program in place of the driver's extension function of this name. */
void *xt_route_extension(const char *name, void *address);
