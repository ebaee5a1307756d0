/* What a loaded object imports and defines, read from its dynamic section. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct xt_linkage {
	const ElfW(Dyn) * dynamic;
	const char *names;
	const ElfW(Sym) * symbols;
	const uint32_t *hash, *gnu_hash;
	struct {
		const ElfW(Rela) * first, *end;
	} relocations[2]; /* of data, but for those that name no symbol; and of calls */
};

struct xt_linkage xt_linkage_of(const struct dl_phdr_info *object);

/* Whether it needs a library whose name starts so. */
bool xt_linkage_needs(const struct xt_linkage *linkage, const char *library);

bool xt_linkage_defines(const struct xt_linkage *linkage, const char *name);

static inline const ElfW(Sym) *
	xt_linkage_symbol(const struct xt_linkage *linkage, const ElfW(Rela) * relocation)
{
	return &linkage->symbols[ELF64_R_SYM(relocation->r_info)];
}
