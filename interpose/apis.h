/* What the routes and the wrapper ask of each API's folder. */
#pragma once

#include "interpose/level_zero/hooks.h"

struct xt_api_entry {
	/* Before a function's first call, with the API's library loaded. */
	void (*start)(void);

	/* What a program gets from a function that no library has. */
	uintptr_t (*answer_missing)(enum xt_function_id function);
};

static const struct xt_api_entry xt_api_entries[XT_API_COUNT] = {
	[XT_API_LEVEL_ZERO] = {xt_level_zero_start, xt_level_zero_answer_missing},
};

/* Stands in for a call that the collector must know of, and makes it through xt_call_forward. As with
 * xt_invoke_fn, the upper half of a result of 32 bits is undefined. */
typedef uintptr_t xt_hook_fn(struct xt_call *call);

/* NULL if the collector need not know of this call. */
static inline xt_hook_fn *xt_hook_for(enum xt_function_id function, const void *args)
{
	return (xt_hook_fn *)(void (*)(void))xt_level_zero_hook_for(function, args);
}

/* A first look at a name given to dlsym, which a sanitizer's runtime calls before it is ready itself. */
static inline __attribute__((always_inline)) bool xt_may_name_function(const char *name)
{
	return name[0] == 'z' && name[1] == 'e';
}
