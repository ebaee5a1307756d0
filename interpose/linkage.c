#include "interpose/linkage.h"

#include <string.h>

#include "common/text.h"

/* 0 if there is no such entry. */
static uintptr_t value_of(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
	while (entry && entry->d_tag && entry->d_tag != tag)
		entry++;
	return entry && entry->d_tag ? entry->d_un.d_val : 0;
}

/* glibc relocates the addresses in a dynamic section only if that is writable. */
static const void *address_of(const struct dl_phdr_info *object, const ElfW(Dyn) * dynamic, ElfW(Sxword) tag)
{
	uintptr_t address = value_of(dynamic, tag);

	return (const void *)(address && address < object->dlpi_addr ? address + object->dlpi_addr : address);
}

struct xt_linkage xt_linkage_of(const struct dl_phdr_info *object)
{
	const ElfW(Dyn) *dynamic = NULL;

	for (size_t i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
			dynamic = (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);

	const ElfW(Rela) *data = address_of(object, dynamic, DT_RELA),
			 *calls = address_of(object, dynamic, DT_JMPREL);
	struct xt_linkage linkage = {
		.dynamic = dynamic,
		.names = address_of(object, dynamic, DT_STRTAB),
		.symbols = address_of(object, dynamic, DT_SYMTAB),
		.hash = address_of(object, dynamic, DT_HASH),
		.gnu_hash = address_of(object, dynamic, DT_GNU_HASH),
	};

	if (!linkage.names || !linkage.symbols)
		return (struct xt_linkage){0};
	if (data) {
		linkage.relocations[0].first = data + value_of(dynamic, DT_RELACOUNT);
		linkage.relocations[0].end = data + value_of(dynamic, DT_RELASZ) / sizeof *data;
	}
	if (calls) {
		linkage.relocations[1].first = calls;
		linkage.relocations[1].end = calls + value_of(dynamic, DT_PLTRELSZ) / sizeof *calls;
	}
	return linkage;
}

bool xt_linkage_needs(const struct xt_linkage *linkage, const char *library)
{
	for (const ElfW(Dyn) *entry = linkage->dynamic; entry && entry->d_tag; entry++)
		if (entry->d_tag == DT_NEEDED && xt_starts_with(linkage->names + entry->d_un.d_val, library))
			return true;
	return false;
}

static bool is_definition(const struct xt_linkage *linkage, uint32_t index, const char *name)
{
	return linkage->symbols[index].st_shndx != SHN_UNDEF &&
	       !strcmp(linkage->names + linkage->symbols[index].st_name, name);
}

/* A GNU hash table is four counts, a Bloom filter, the buckets, and a word for each symbol that ends its
 * chain if it is odd. */
static bool is_in_gnu_table(const struct xt_linkage *linkage, const char *name)
{
	const uint32_t *table = linkage->gnu_hash, *buckets = table + 4 + 2 * (size_t)table[2],
		       *chains = buckets + table[0];
	uint32_t hash = 5381;

	for (const char *at = name; *at; at++)
		hash = hash * 33 + (uint8_t)*at;
	for (uint32_t index = buckets[hash % table[0]]; index;
	     index = chains[index - table[1]] & 1 ? 0 : index + 1)
		if (is_definition(linkage, index, name))
			return true;
	return false;
}

bool xt_linkage_defines(const struct xt_linkage *linkage, const char *name)
{
	if (linkage->gnu_hash)
		return is_in_gnu_table(linkage, name);
	for (uint32_t index = 0; linkage->hash && index < linkage->hash[1]; index++)
		if (is_definition(linkage, index, name))
			return true;
	return false;
}
