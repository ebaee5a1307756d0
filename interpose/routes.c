#include "interpose/routes.h"

#include <dlfcn.h>
#include <errno.h>

#include "collector/core/libraries.h"
#include "common/inlining.h"
#include "interpose/apis.h"

_Atomic(void *) xt_targets[XT_ROUTES][XT_FUNCTION_COUNT];

void xt_route_name(char name[XT_NAME_SIZE], enum xt_route route, enum xt_function_id function)
{
	stpcpy(stpcpy(name, route == XT_ROUTE_PROFILING ? "P" : ""), xt_function_name(function));
}

/* RTLD_NEXT does not see a loader that was opened with RTLD_LOCAL. */
XT_RARE void *xt_route_resolve(enum xt_route route, enum xt_function_id function)
{
	int saved_errno = errno;
	char name[XT_NAME_SIZE];

	xt_route_name(name, route, function);

	void *target = route != XT_ROUTE_LOADER ? xt_next_dlsym()(RTLD_NEXT, name) : NULL;

	if (!target)
		target = xt_library_symbol(xt_functions[function].api, name);
	if (target)
		xt_api_entries[xt_functions[function].api].start();
	xt_targets[route][function] = target;
	errno = saved_errno;
	return target;
}

/* There is one entry point for each name, so of two driver libraries only the first to be asked is traced. */
void *xt_route_extension(const char *name, void *address)
{
	int function = address ? xt_function_find(name) : -1;
	void *known = NULL;

	if (function < 0 || !xt_extension_entry(function) ||
	    (!atomic_compare_exchange_strong(&xt_targets[XT_ROUTE_EXTENSION][function], &known, address) &&
	     known != address))
		return address;
	return xt_extension_entry(function);
}

/* The caller's table may be of an older version and so shorter than ours: only what the loader fills is
 * copied. */
uint32_t xt_fill_dispatch_table(enum xt_api_id api, const char *name, uint32_t version, void **table,
				const int16_t *slots, size_t slot_count)
{
	enum { MOST_SLOTS = 512 };
	uint32_t (*getter)(uint32_t, void **) = xt_library_symbol(api, name);
	void *filled[MOST_SLOTS] = {0};
	uint32_t result = getter(version, table ? filled : NULL);

	for (size_t i = 0; table && i < MOST_SLOTS; i++) {
		bool is_traced = filled[i] && i < slot_count && slots[i] >= 0 &&
				 xt_route_resolve(XT_ROUTE_LOADER, slots[i]);

		if (filled[i])
			table[i] = is_traced ? xt_loader_entry(slots[i]) : filled[i];
	}
	return result;
}
