/* SYCL, oneDNN and Python open the loader and look its functions up by handle, which no export of ours can
 * catch. */
#include <dlfcn.h>

#include "collector/core/libraries.h"
#include "interpose/apis.h"
#include "interpose/entries.h"

/* Returned in two registers. */
struct verdict {
	void *address;
	xt_dlsym_fn *pass_to; /* if not NULL, this answers instead */
};

static void *entry_for(const char *name, int function, enum xt_api_id *api)
{
	if (function >= 0)
		return *api = xt_functions[function].api, xt_loader_entries[function];
	for (const struct xt_getter *getter = xt_getters; getter->entry; getter++)
		if (!strcmp(getter->name, name))
			return *api = getter->api, getter->entry;
	return NULL;
}

/* Whether the caller would find this name in the global scope or its own, if we did not export it. */
static bool would_be_found(enum xt_api_id api, const char *name, const void *caller, xt_dlsym_fn *next)
{
	Dl_info place;

	if (next(RTLD_NEXT, name))
		return true;

	void *library = dladdr(caller, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	bool is_found = library && next(library, name) == xt_library_symbol(api, name) &&
			xt_library_symbol(api, name);

	if (library)
		dlclose(library);
	return is_found;
}

/* The lookup that gives the answer comes last, so that dlerror tells of it. */
static __attribute__((noinline)) struct verdict judge_api_name(void *handle, const char *name,
							       const void *caller, xt_dlsym_fn *next)
{
	int function = xt_function_find(name);
	enum xt_api_id api;
	void *entry = entry_for(name, function, &api);

	if (!entry)
		return (struct verdict){NULL, next};
	/* Our export must not pass for a function that the loader lacks, or for a loader that is not there.
	 */
	if (handle == RTLD_DEFAULT && function >= 0 && !would_be_found(api, name, caller, next))
		return (struct verdict){next(RTLD_NEXT, name), NULL};
	if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
		return (struct verdict){NULL, next};

	/* Drivers and layers have functions of the same names, which stay as they are. */
	void *in_loader = xt_library_symbol(api, name), *found = next(handle, name);

	return (struct verdict){found && found == in_loader ? entry : found, NULL};
}

__attribute__((used, no_sanitize("address", "thread", "undefined"))) struct verdict
xt_judge_symbol(void *handle, const char *name, const void *caller)
{
	xt_dlsym_fn *next = xt_next_dlsym();

	return xt_may_name_function(name) ? judge_api_name(handle, name, caller, next)
					  : (struct verdict){NULL, next};
}

/* glibc tells where RTLD_NEXT and RTLD_DEFAULT start by the return address, so passing on must be a true
 * jump. */
__asm__(".text\n"
	".globl dlsym\n"
	".type dlsym, @function\n"
	"dlsym:\n"
	"	.cfi_startproc\n"
	"	endbr64\n"
	"	sub $24, %rsp\n"
	"	.cfi_adjust_cfa_offset 24\n"
	"	mov %rdi, (%rsp)\n"
	"	mov %rsi, 8(%rsp)\n"
	"	mov 24(%rsp), %rdx\n"
	"	call xt_judge_symbol\n"
	"	mov (%rsp), %rdi\n"
	"	mov 8(%rsp), %rsi\n"
	"	add $24, %rsp\n"
	"	.cfi_adjust_cfa_offset -24\n"
	"	test %rdx, %rdx\n"
	"	jz 1f\n"
	"	jmp *%rdx\n"
	"1:	ret\n"
	"	.cfi_endproc\n"
	".size dlsym, . - dlsym\n");
