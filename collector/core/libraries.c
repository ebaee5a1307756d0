#include "collector/core/libraries.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

_Atomic(void *) xt_driver_table[XT_FUNCTION_COUNT];

/* A sanitizer's runtime calls dlsym while it is not yet ready itself. */
__attribute__((no_sanitize("address", "thread", "undefined"))) xt_dlsym_fn *xt_next_dlsym(void)
{
	static xt_dlsym_fn *volatile next;

	if (!next)
		next = (xt_dlsym_fn *)((xt_dlsym_fn *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"))(RTLD_NEXT,
												 "dlsym");
	return next;
}

static bool is_other_library(const struct xt_api *api, const char *path)
{
	return !fnmatch(xt_names + api->other_libraries.offset, basename(path), FNM_EXTMATCH);
}

struct search {
	const struct xt_api *api;
	char path[PATH_MAX];
};

static int match_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;

	(void)size;
	return is_other_library(search->api, object->dlpi_name) &&
	       snprintf(search->path, sizeof search->path, "%s", object->dlpi_name) > 0;
}

/* A Python wheel renames the libraries that it brings along. */
static void *find_library(const struct xt_api *api)
{
	enum { LOADED = RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE };
	void *library = dlopen(xt_names + api->library.offset, LOADED);

	if (library || !api->other_libraries.length)
		return library;

	struct search search = {.api = api};

	return dl_iterate_phdr(match_object, &search) ? dlopen(search.path, LOADED) : NULL;
}

bool xt_is_in_copy_of_library(enum xt_api_id api, const void *address)
{
	Dl_info place;

	return dladdr(address, &place) && is_other_library(&xt_apis[api], place.dli_fname);
}

void *xt_library_symbol(enum xt_api_id api, const char *name)
{
	static _Atomic(void *) libraries[XT_API_COUNT];

	if (!libraries[api])
		libraries[api] = find_library(&xt_apis[api]);
	return libraries[api] ? xt_next_dlsym()(libraries[api], name) : NULL;
}

void xt_library_bind(enum xt_api_id api, void *missing)
{
	static atomic_bool is_bound[XT_API_COUNT];

	if (is_bound[api])
		return;
	for (int function = 0; function < XT_FUNCTION_COUNT; function++)
		if (!xt_driver_table[function] && xt_functions[function].api == api)
			atomic_compare_exchange_strong(&xt_driver_table[function], &(void *){NULL},
						       xt_library_symbol(api, xt_function_name(function))
							       ?: missing);
	dlerror();
	is_bound[api] = true;
}
