#include "collector/core/libraries.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* A sanitizer's runtime calls dlsym while it is not yet ready itself. */
__attribute__((no_sanitize("address", "thread", "undefined"))) xt_dlsym_fn *xt_next_dlsym(void)
{
	static xt_dlsym_fn *volatile next;

	if (!next)
		next = (xt_dlsym_fn *)((xt_dlsym_fn *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"))(RTLD_NEXT,
												 "dlsym");
	return next;
}

void *xt_library_symbol(enum xt_api_id api, const char *name)
{
	static _Atomic(void *) libraries[XT_API_COUNT];

	if (!libraries[api])
		libraries[api] = dlopen(xt_names + xt_apis[api].library.offset,
					RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	return libraries[api] ? xt_next_dlsym()(libraries[api], name) : NULL;
}
