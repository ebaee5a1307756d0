/* What the routes and the wrapper ask of each API's folder. */
#pragma once

#include "collector/mpi/describe.h"
#include "interpose/level_zero/hooks.h"
#include "interpose/mpi/library.h"
#include "interpose/opencl/hooks.h"

struct xt_api_entry {
	/* Before a function's first call, with the API's library loaded. */
	void (*start)(void);

	/* What a program gets from a function that no library has. */
	uintptr_t (*answer_missing)(enum xt_function_id function);
};

static const struct xt_api_entry xt_api_entries[XT_API_COUNT] = {
	[XT_API_LEVEL_ZERO] = {xt_level_zero_start, xt_level_zero_answer_missing},
	[XT_API_OPENCL] = {xt_opencl_start, xt_opencl_answer_missing},
	[XT_API_MPI] = {xt_mpi_start, xt_mpi_answer_missing},
};

/* NULL if the collector need not know of this call. */
static inline xt_hook_fn *xt_hook_for(enum xt_function_id function, const void *args)
{
	if (xt_functions[function].api == XT_API_MPI)
		return xt_mpi_carry_out;
	if (xt_functions[function].api == XT_API_OPENCL)
		return xt_opencl_hook_for(function, args);
	return (xt_hook_fn *)(void (*)(void))xt_level_zero_hook_for(function, args);
}

/* A first look at a name given to dlsym, which a sanitizer's runtime calls before it is ready itself. */
static inline __attribute__((always_inline)) bool xt_may_name_function(const char *name)
{
	name += name[0] == 'P' && name[1] == 'M';
	return (name[0] == 'M' && name[1] == 'P' && name[2] == 'I' && name[3] == '_') ||
	       (name[0] == 'z' && name[1] == 'e') ||
	       (name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z');
}
