#include "writer/demangler.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

typedef char *demangle_fn(const char *name, char *buffer, size_t *size, int *status);

static _Atomic(demangle_fn *) demangle;

void xt_demangler_load(void)
{
	static atomic_bool tried;

	if (tried)
		return;

	void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);

	demangle = library ? (demangle_fn *)dlsym(library, "__cxa_demangle") : NULL;
	tried = true;
}

/* SYCL names a kernel by the symbol of its type's name. */
char *xt_demangle(const char *name)
{
	static const char sycl_prefix[] = "typeinfo name for ";
	demangle_fn *demangler = demangle;
	/* If another library read what another thread wrote, a program's ThreadSanitizer would see a race. */
	char *copy = demangler && !strncmp(name, "_Z", 2) ? strdup(name) : NULL;
	char *text = copy ? demangler(copy, NULL, NULL, &(int){0}) : NULL;

	free(copy);
	if (text && xt_starts_with(text, sycl_prefix))
		memmove(text, text + strlen(sycl_prefix), strlen(text) - strlen(sycl_prefix) + 1);
	return text;
}
