#include "zebin.h"

#include <elf.h>
#include <string.h>

#define KERNEL_PREFIX ".text."
#define ARGUMENTS 64

bool sim_is_zebin(const void *binary, size_t size)
{
	return size >= sizeof(Elf64_Ehdr) && memcmp(binary, ELFMAG, SELFMAG) == 0;
}

static bool lies_within(uint64_t offset, uint64_t length, size_t size)
{
	return offset <= size && length <= size - offset;
}

static Elf64_Shdr section_of(const Elf64_Ehdr *header, size_t index)
{
	Elf64_Shdr section;

	memcpy(&section, (const char *)header + header->e_shoff + index * sizeof(section), sizeof(section));
	return section;
}

const char *sim_zebin_read(const void *binary, size_t size, struct sim_entry_point **entries, uint32_t *count)
{
	const Elf64_Ehdr *header = binary;

	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shstrndx >= header->e_shnum ||
	    !lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
		return "the binary is no whole 64-bit ELF file";
	Elf64_Shdr names = section_of(header, header->e_shstrndx);

	if (!names.sh_size || !lies_within(names.sh_offset, names.sh_size, size) ||
	    ((const char *)binary)[names.sh_offset + names.sh_size - 1])
		return "the binary's section names are damaged";
	*entries = sim_alloc(header->e_shnum * sizeof(**entries));
	*count = 0;
	for (size_t i = 0; i < header->e_shnum; i++) {
		Elf64_Shdr section = section_of(header, i);

		if (section.sh_name >= names.sh_size)
			continue;
		const char *name = (const char *)binary + names.sh_offset + section.sh_name;

		if (strncmp(name, KERNEL_PREFIX, strlen(KERNEL_PREFIX)) == 0)
			(*entries)[(*count)++] =
				(struct sim_entry_point){.name = name + strlen(KERNEL_PREFIX),
							 .argument_count = ARGUMENTS,
							 .code_size = section.sh_size};
	}
	return NULL;
}
