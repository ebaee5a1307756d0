/* SYCL, oneDNN and Python open the loader and look its functions up by handle, which no export of ours can
 * catch. */
#include <dlfcn.h>

#include "collector/core/libraries.h"
#include "interpose/apis.h"
#include "interpose/routes.h"
#include "interpose/scopes.h"

/* Returned in two registers. */
struct verdict {
	void *address;
	xt_dlsym_fn *pass_to; /* if not NULL, this answers instead */
};

static void *entry_for(const char *name, int function, enum xt_api_id *api)
{
	if (function >= 0)
		return *api = xt_functions[function].api, xt_loader_entry(function);
	for (const struct xt_getter *getter = xt_getters; getter->entry; getter++)
		if (!strcmp(getter->name, name))
			return *api = getter->api, getter->entry;
	return NULL;
}

/* Of two copies of the tracer, the first is found and the second has the last word. */
static bool is_in_first_copy(const void *address, xt_dlsym_fn *next)
{
	Dl_info place, first_copy;

	return dladdr(address, &place) && dladdr(next(RTLD_DEFAULT, "xputrace_library"), &first_copy) &&
	       place.dli_fbase == first_copy.dli_fbase;
}

/* Our export must not pass for a function that the library lacks, or for a library that is not there. */
static struct verdict judge_global_name(void *handle, const char *name, enum xt_api_id api,
					const void *caller, xt_dlsym_fn *next)
{
	if (!is_in_first_copy(next(RTLD_DEFAULT, name), next) || next(RTLD_NEXT, name))
		return (struct verdict){NULL, next};

	void *in_library = xt_library_symbol(api, name), *in_scope = xt_scope_find(caller, name);

	if (handle == RTLD_NEXT ? in_library || in_scope : in_scope && in_scope == in_library)
		return (struct verdict){NULL, next};
	return (struct verdict){in_scope ?: next(RTLD_NEXT, name), NULL};
}

/* The lookup that gives the answer comes last, so that dlerror tells of it. */
static __attribute__((noinline)) struct verdict judge_api_name(void *handle, const char *name,
							       const void *caller, xt_dlsym_fn *next)
{
	bool is_profiling = name[0] == 'P';
	int function = xt_function_find(name + is_profiling);
	enum xt_api_id api;
	void *entry = entry_for(name, function, &api);

	if (!entry)
		return (struct verdict){NULL, next};
	if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
		return judge_global_name(handle, name, api, caller, next);

	/* Drivers and layers have functions of the same names, which stay as they are. */
	void *in_loader = xt_library_symbol(api, name);

	/* The program's own handle stands for the global scope. */
	if (xt_is_own_export(next(handle, name)) && !next(RTLD_NEXT, name))
		return (struct verdict){NULL, NULL};

	void *found = next(handle, name);

	/* Packages bring loaders of their own. A second one has the entry points of extensions to itself. */
	if (api == XT_API_OPENCL && function >= 0 && found != in_loader &&
	    xt_is_in_copy_of_library(api, found) && xt_route_resolve(XT_ROUTE_LOADER, function))
		return (struct verdict){xt_route_extension(name, next(handle, name)), NULL};
	return (struct verdict){found && found == in_loader && !is_profiling ? entry : found, NULL};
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
