#include "common/metrics/binary.h"

#include <elfutils/libdw.h>
#include <search.h>
#include <setjmp.h>

#include "common/elf_library.h"
#include "common/grow.h"
#include "common/text.h"

#define KERNEL_PREFIX ".text."

/* Intel's relocation that writes a whole 64-bit address. */
enum { RELOCATE_ADDRESS = 1 };

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
	X(dwarf_begin_elf) X(dwarf_end) X(dwarf_lineaddr) X(dwarf_lineendsequence) X(dwarf_lineno) X(dwarf_linesrc) \
	X(dwarf_new_oom_handler) X(dwarf_next_lines) X(dwarf_onesrcline)
/* clang-format on */

struct libdw {
	LIBDW_FUNCTIONS(XT_LIBRARY_MEMBER)
};

/* Of an address in the line table. */
struct relocation {
	uint64_t place, offset;
	uint32_t section;
};

/* A path of the binary's, and its place among them. */
struct known_file {
	const char *path;
	uint32_t index;
};

struct reader {
	struct xt_libelf lib;
	struct libdw dw;
	Elf *elf;
	struct xt_binary *binary;
	void *files; /* a tsearch tree of struct known_file */
};

static _Thread_local jmp_buf *out_of_memory __attribute__((tls_model("initial-exec")));

static bool load_libdw(struct libdw *functions)
{
	void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
	bool is_whole = library;

	LIBDW_FUNCTIONS(XT_LIBRARY_BIND)
	dlerror();
	return is_whole;
}

const struct xt_binary_kernel *xt_binary_find_kernel(const struct xt_binary *binary, const char *name)
{
	for (size_t i = 0; i < binary->kernel_count; i++)
		if (!strcmp(binary->kernels[i].name, name))
			return &binary->kernels[i];
	return NULL;
}

static void add_kernel(struct xt_binary *binary, const char *name, size_t section, uint64_t size)
{
	char *copy = size <= UINT32_MAX && XT_GROW(binary->kernels, binary->kernel_capacity,
						   binary->kernel_count + 1)
			     ? strdup(name)
			     : NULL;

	if (copy)
		binary->kernels[binary->kernel_count++] =
			(struct xt_binary_kernel){copy, (uint32_t)section, (uint32_t)size};
}

/* Intel's compiler names a kernel's code by a symbol that has its section's name, but that belongs to another
 * section. Returns 0 if the symbol does not tell its kernel. */
static uint32_t section_of_symbol(const struct reader *reader, const GElf_Sym *symbol, size_t names)
{
	const char *name = reader->lib.elf_strptr(reader->elf, names, symbol->st_name) ?: "";
	const struct xt_binary *binary = reader->binary;

	for (const struct xt_binary_kernel *kernel = binary->kernels;
	     kernel < binary->kernels + binary->kernel_count; kernel++)
		if (kernel->section == symbol->st_shndx ||
		    (xt_starts_with(name, KERNEL_PREFIX) &&
		     !strcmp(name + strlen(KERNEL_PREFIX), kernel->name)))
			return kernel->section;
	return 0;
}

/* The caller frees them. */
static size_t read_relocations(const struct reader *reader, Elf_Scn *section, size_t symbols_index,
			       struct relocation **found)
{
	const struct xt_libelf *lib = &reader->lib;
	Elf_Scn *symbols = lib->elf_getscn(reader->elf, symbols_index);
	Elf_Data *entries = lib->elf_getdata(section, NULL), *symbol_data = lib->elf_getdata(symbols, NULL);
	size_t count = 0, capacity = 0;
	GElf_Shdr header;
	GElf_Rela entry;
	GElf_Sym symbol;

	*found = NULL;
	for (int i = 0; lib->gelf_getshdr(symbols, &header) && lib->gelf_getrela(entries, i, &entry); i++)
		if (GELF_R_TYPE(entry.r_info) == RELOCATE_ADDRESS &&
		    lib->gelf_getsym(symbol_data, (int)GELF_R_SYM(entry.r_info), &symbol) &&
		    XT_GROW(*found, capacity, count + 1))
			(*found)[count++] = (struct relocation){
				entry.r_offset, symbol.st_value + (uint64_t)entry.r_addend,
				section_of_symbol(reader, &symbol, header.sh_link)};
	return count;
}

/* The compiler leaves some of those symbols without a name. It writes one line program for each kernel, in
 * the order of their sections, which tells the rest if nothing speaks against it. */
static bool follow_kernels(const struct xt_binary *binary, const struct relocation *relocations, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (count != binary->kernel_count ||
		    (relocations[i].section && relocations[i].section != binary->kernels[i].section))
			return false;
	return true;
}

/* Every kernel starts at 0, so each address gets the number of its kernel's section as its upper half. */
static void relocate(const struct reader *reader, Elf_Scn *section, const GElf_Shdr *header, Elf_Data *lines)
{
	struct relocation *relocations;
	size_t count = read_relocations(reader, section, header->sh_link, &relocations);
	bool are_in_order = follow_kernels(reader->binary, relocations, count);

	for (size_t i = 0; i < count; i++) {
		uint64_t kernel = are_in_order ? reader->binary->kernels[i].section : relocations[i].section;
		uint64_t address = (kernel << 32) + relocations[i].offset;

		reader->binary->has_unreadable_lines |= !kernel;
		if (lines->d_size >= sizeof address && relocations[i].place <= lines->d_size - sizeof address)
			memcpy((char *)lines->d_buf + relocations[i].place, &address, sizeof address);
	}
	free(relocations);
}

static int compare_files(const void *left, const void *right)
{
	return strcmp(((const struct known_file *)left)->path, ((const struct known_file *)right)->path);
}

/* Returns false without memory. */
static bool find_file(struct reader *reader, const char *name, uint32_t *index)
{
	struct xt_binary *binary = reader->binary;
	char *path =
		XT_GROW(binary->files, binary->file_capacity, binary->file_count + 1) ? strdup(name) : NULL;

	if (!path)
		return false;

	struct known_file *fresh = malloc(sizeof *fresh), **known = NULL;

	if (fresh) {
		*fresh = (struct known_file){path, (uint32_t)binary->file_count};
		known = tsearch(fresh, &reader->files, compare_files);
	}
	if (known)
		*index = (*known)->index;
	if (known && *known == fresh) {
		binary->files[binary->file_count++] = path;
	} else {
		free(fresh);
		free(path);
	}
	return known;
}

/* A row's instructions reach to the next row. Line 0 means that they come from no line. */
static void add_line(struct reader *reader, Dwarf_Line *row, Dwarf_Line *next)
{
	const struct libdw *dw = &reader->dw;
	struct xt_binary *binary = reader->binary;
	const char *file = dw->dwarf_linesrc(row, NULL, NULL);
	Dwarf_Addr start, end;
	bool is_last;
	int number;

	if (!file || dw->dwarf_lineendsequence(row, &is_last) || is_last || dw->dwarf_lineno(row, &number) ||
	    number <= 0 || dw->dwarf_lineaddr(row, &start) || dw->dwarf_lineaddr(next, &end) || start >= end)
		return;

	struct xt_binary_line line = {(uint32_t)(start >> 32), (uint32_t)start, (uint32_t)end,
				      (uint32_t)number, 0};

	if (line.section && line.section == end >> 32 && find_file(reader, file, &line.file) &&
	    XT_GROW(binary->lines, binary->line_capacity, binary->line_count + 1))
		binary->lines[binary->line_count++] = line;
}

/* libdw's own handler would end the process. */
__attribute__((noreturn)) static void leave_libdw(void)
{
	longjmp(*out_of_memory, 1);
}

/* Returns whether all could be read. */
static bool add_tables(struct reader *reader, Dwarf *dwarf)
{
	const struct libdw *dw = &reader->dw;
	jmp_buf escape;

	if (setjmp(escape))
		return false;
	out_of_memory = &escape;
	dw->dwarf_new_oom_handler(dwarf, leave_libdw);

	Dwarf_Off offset = 0;
	Dwarf_CU *unit = NULL;
	Dwarf_Lines *rows;
	size_t count;
	int status;

	while (!(status = dw->dwarf_next_lines(dwarf, offset, &offset, &unit, NULL, NULL, &rows, &count)))
		for (size_t i = 1; i < count; i++)
			add_line(reader, dw->dwarf_onesrcline(rows, i - 1), dw->dwarf_onesrcline(rows, i));
	out_of_memory = NULL;
	return status > 0;
}

static int compare_lines(const void *left, const void *right)
{
	const struct xt_binary_line *a = left, *b = right;

	if (a->section != b->section)
		return a->section < b->section ? -1 : 1;
	return a->start < b->start ? -1 : a->start > b->start;
}

static void read_lines(struct reader *reader, Elf_Scn *lines)
{
	const struct xt_libelf *lib = &reader->lib;
	struct xt_binary *binary = reader->binary;
	Elf_Data *data = lib->elf_getdata(lines, NULL);
	GElf_Shdr header;

	if (!data || !data->d_buf)
		return;
	for (Elf_Scn *section = NULL; (section = lib->elf_nextscn(reader->elf, section));)
		if (lib->gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_info == lib->elf_ndxscn(lines))
			relocate(reader, section, &header, data);

	Dwarf *dwarf = reader->dw.dwarf_begin_elf(reader->elf, DWARF_C_READ, NULL);

	binary->has_unreadable_lines |= !dwarf || !add_tables(reader, dwarf);
	reader->dw.dwarf_end(dwarf);
	tdestroy(reader->files, free);
	if (binary->line_count)
		qsort(binary->lines, binary->line_count, sizeof *binary->lines, compare_lines);
}

/* libdw would look for each line table's folder in .debug_info, which is not relocated. */
static void hide(Elf_Data *data)
{
	if (data)
		data->d_size = 0;
}

static void read_sections(struct reader *reader)
{
	const struct xt_libelf *lib = &reader->lib;
	Elf_Scn *lines = NULL;
	GElf_Shdr header;
	size_t names;

	if (lib->elf_getshdrstrndx(reader->elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = lib->elf_nextscn(reader->elf, section));) {
		const char *name = lib->gelf_getshdr(section, &header)
					   ? lib->elf_strptr(reader->elf, names, header.sh_name)
					   : NULL;

		if (name && xt_starts_with(name, KERNEL_PREFIX))
			add_kernel(reader->binary, name + strlen(KERNEL_PREFIX), lib->elf_ndxscn(section),
				   header.sh_size);
		else if (name && !strcmp(name, ".debug_line"))
			lines = section;
		else if (name && !strcmp(name, ".debug_info"))
			hide(lib->elf_getdata(section, NULL));
	}
	if (lines && load_libdw(&reader->dw))
		read_lines(reader, lines);
	else if (lines)
		reader->binary->has_unreadable_lines = true;
}

bool xt_binary_read(struct xt_binary *binary, void *bytes, size_t size)
{
	struct reader reader = {.binary = binary};

	*binary = (struct xt_binary){0};
	if (!xt_libelf_load(&reader.lib))
		return false;
	reader.elf = reader.lib.elf_memory(bytes, size);
	if (reader.elf)
		read_sections(&reader);
	reader.lib.elf_end(reader.elf);
	return true;
}

void xt_binary_free(struct xt_binary *binary)
{
	for (size_t i = 0; i < binary->kernel_count; i++)
		free(binary->kernels[i].name);
	for (size_t i = 0; i < binary->file_count; i++)
		free(binary->files[i]);
	free(binary->kernels);
	free(binary->lines);
	free(binary->files);
	*binary = (struct xt_binary){0};
}

static int compare_with_range(const void *place, const void *range)
{
	const struct xt_binary_line *wanted = place, *line = range;

	return wanted->section == line->section && wanted->start >= line->start && wanted->start < line->end ? 0 : compare_lines(place, range) ?: 1;
}

const struct xt_binary_line *xt_binary_find_line(const struct xt_binary *binary, uint32_t section,
						 uint32_t offset)
{
	struct xt_binary_line wanted = {.section = section, .start = offset};

	return binary->line_count ? bsearch(&wanted, binary->lines, binary->line_count, sizeof wanted,
					    compare_with_range)
				  : NULL;
}
