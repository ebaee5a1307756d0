/* What the generated entry points and the rest of interpose/ know of each other. */
#pragma once

#include "common/api.h"
#include "common/inlining.h"

/* Each function has an entry point for each way that a program can come by it, since each continues
 * elsewhere. */
enum xt_route {
	XT_ROUTE_EXPORT, /* to the next definition, which may be another library's wrapper */
	XT_ROUTE_LOADER, /* handed out by dlsym: straight to the loader, or such a wrapper would call itself
			  */
	XT_ROUTE_EXTENSION, /* handed out as an extension or by a second loader: straight there */
	XT_ROUTE_PROFILING, /* exported as PMPI_, which MPI's Fortran bindings call: to the next such */
	XT_ROUTES,
};

/* A function of the loader's that fills a dispatch table. */
struct xt_getter {
	char name[55];
	uint8_t api;
	uint32_t (*entry)(uint32_t version, void **table);
};

#pragma GCC visibility push(hidden)
/* NULL if the function has no entry point for that route. */
void *xt_loader_entry(enum xt_function_id function);
void *xt_extension_entry(enum xt_function_id function);

extern const struct xt_getter xt_getters[]; /* ends with one that has no entry */

/* Traces one call, which `invoke` makes. */
uintptr_t xt_intercept(enum xt_function_id function, enum xt_route route, void *args,
		       uintptr_t (*invoke)(void *target, const void *args));

/* The same, for one function's own wrapper, which is XT_ONE_PIECE. The compiler then looks up in the tables
 * what every other call looks up as it runs. */
uintptr_t xt_intercept_frequent(enum xt_function_id function, enum xt_route route, void *args,
				uintptr_t (*invoke)(void *target, const void *args));

/* Calls the loader's getter, and puts our entry points in place of its functions. `slots` holds their ids. */
uint32_t xt_fill_dispatch_table(enum xt_api_id api, const char *name, uint32_t version, void **table,
				const int16_t *slots, size_t slot_count);
#pragma GCC visibility pop
