#include "interpose/scopes.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "collector/core/libraries.h"

extern const char xt_own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char xt_own_end[] __asm__("__etext") __attribute__((visibility("hidden")));

bool xt_is_own_export(const void *address)
{
	return (uintptr_t)address >= (uintptr_t)xt_own_start && (uintptr_t)address < (uintptr_t)xt_own_end;
}

/* A library that has the name is left open, since the address may be kept. */
static void *find_in(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD),
	     *found = library ? xt_next_dlsym()(library, name) : NULL;

	if (found && !xt_is_own_export(found))
		return found;
	if (library)
		dlclose(library);
	return NULL;
}

void *xt_scope_find(const void *code, const char *name)
{
	Dl_info place;

	return dladdr(code, &place) ? find_in(place.dli_fname, name) : NULL;
}

struct nth_object {
	size_t to_skip;
	char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *data)
{
	struct nth_object *wanted = data;

	(void)size;
	return !wanted->to_skip-- &&
	       snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name) >= 0;
}

/* dlopen must not be called from within dl_iterate_phdr. */
void *xt_scopes_find(const char *name)
{
	struct nth_object object = {0};
	void *found = NULL;

	for (size_t next = 1; !found && dl_iterate_phdr(copy_path, &object); object.to_skip = next++)
		found = find_in(object.path, name);
	return found;
}
