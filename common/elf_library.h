/* libelf, opened locally. */
#pragma once

#include <dlfcn.h>
#include <gelf.h>
#include <stdbool.h>

#include "common/library.h"

/* clang-format off */
#define XT_LIBELF_FUNCTIONS(X) \
	X(elf64_getshdr) X(elf_begin) X(elf_end) X(elf_getdata) X(elf_getscn) X(elf_getshdrstrndx) X(elf_memory) \
	X(elf_ndxscn) X(elf_nextscn) X(elf_strptr) X(elf_version) X(gelf_getrela) X(gelf_getshdr) X(gelf_getsym)
/* clang-format on */

struct xt_libelf {
	XT_LIBELF_FUNCTIONS(XT_LIBRARY_MEMBER)
};

/* Takes the dynamic linker's lock. Returns false if libelf is not installed. */
static inline bool xt_libelf_load(struct xt_libelf *functions)
{
	void *library = dlopen("libelf.so.1", RTLD_NOW | RTLD_LOCAL);
	bool is_whole = library;

	XT_LIBELF_FUNCTIONS(XT_LIBRARY_BIND)
	dlerror();
	return is_whole && functions->elf_version(EV_CURRENT) != EV_NONE;
}
