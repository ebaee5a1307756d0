#include "writer/symbols.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/elf_library.h"
#include "common/text.h"
#include "writer/demangler.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static struct xt_libelf libelf;
static bool has_libelf;

struct xt_symbol {
	uint64_t address;
	uint32_t size, name;
};

/* An open file, and what its sections hold of interest. */
struct image {
	int fd;
	Elf *elf;
	Elf_Scn *all_symbols, *exports;
	struct xt_build_id build_id;
	char debug_link[NAME_MAX + 1];
};

bool xt_symbols_prepare(void)
{
	xt_demangler_load();
	has_libelf = has_libelf || xt_libelf_load(&libelf);
	return has_libelf;
}

void xt_build_id_find(struct xt_build_id *id, const char *notes, size_t size, size_t alignment)
{
	size_t mask = alignment == 8 ? 7 : 3;
	Elf64_Nhdr note;

	for (size_t at = 0, content; at + sizeof note <= size;
	     at = (content + note.n_descsz + mask) & ~mask) {
		memcpy(&note, notes + at, sizeof note);
		content = (at + sizeof note + note.n_namesz + mask) & ~mask;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
		    note.n_descsz <= sizeof id->bytes && content + note.n_descsz <= size &&
		    !memcmp(notes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU)) {
			*id = (struct xt_build_id){.size = (uint8_t)note.n_descsz};
			memcpy(id->bytes, notes + content, id->size);
		}
	}
}

static const Elf_Data *content_of(Elf_Scn *section)
{
	const Elf_Data *data = section ? libelf.elf_getdata(section, NULL) : NULL;

	return data && data->d_buf ? data : NULL;
}

static void survey(struct image *image)
{
	size_t names = 0;

	libelf.elf_getshdrstrndx(image->elf, &names);
	for (Elf_Scn *section = NULL; (section = libelf.elf_nextscn(image->elf, section));) {
		const Elf64_Shdr *header = libelf.elf64_getshdr(section);
		const char *name = header ? libelf.elf_strptr(image->elf, names, header->sh_name) : NULL;
		const Elf_Data *data;

		if (!name)
			continue;
		if (header->sh_type == SHT_SYMTAB)
			image->all_symbols = section;
		else if (header->sh_type == SHT_DYNSYM)
			image->exports = section;
		else if (header->sh_type == SHT_NOTE && (data = content_of(section)))
			xt_build_id_find(&image->build_id, data->d_buf, data->d_size, header->sh_addralign);
		else if (!strcmp(name, ".gnu_debuglink") && (data = content_of(section)))
			strncpy(image->debug_link, data->d_buf,
				data->d_size < NAME_MAX ? data->d_size : NAME_MAX);
	}
}

static void image_close(const struct image *image)
{
	if (image->elf)
		libelf.elf_end(image->elf);
	if (image->fd >= 0)
		close(image->fd);
}

/* It is read and not mapped, since a file that shrinks would then raise SIGBUS. */
static bool image_open(struct image *image, const char *path, const struct xt_build_id *expected)
{
	*image = (struct image){.fd = xt_open_private(path, O_RDONLY | O_NONBLOCK, 0)};
	if (image->fd >= 0 && (image->elf = libelf.elf_begin(image->fd, ELF_C_READ, NULL)))
		survey(image);
	if (image->elf && !memcmp(&image->build_id, expected, sizeof *expected))
		return true;
	image_close(image);
	return false;
}

static int by_address(const void *a, const void *b)
{
	const struct xt_symbol *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

static struct xt_symbols copy_functions(const struct image *image, Elf_Scn *section)
{
	const Elf_Data *table = content_of(section);
	const Elf_Data *names =
		table ? content_of(libelf.elf_getscn(image->elf, libelf.elf64_getshdr(section)->sh_link))
		      : NULL;

	if (!names || table->d_size < sizeof(Elf64_Sym))
		return (struct xt_symbols){0};

	const Elf64_Sym *symbol = table->d_buf, *end = symbol + table->d_size / sizeof *symbol;
	struct xt_symbols symbols = {.items = calloc((size_t)(end - symbol), sizeof *symbols.items),
				     .names = calloc(1, names->d_size + 1)};

	if (!symbols.items || !symbols.names)
		return symbols;
	memcpy(symbols.names, names->d_buf, names->d_size);
	for (; symbol < end; symbol++)
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_size && symbol->st_name < names->d_size)
			symbols.items[symbols.count++] = (struct xt_symbol){
				symbol->st_value, (uint32_t)symbol->st_size, symbol->st_name};
	qsort(symbols.items, symbols.count, sizeof *symbols.items, by_address);
	return symbols;
}

/* Looks where gdb does. Only a build id can tell that a debug file is the right one. */
static bool debug_file_open(struct image *debug, const struct xt_code_file *file, const char *link)
{
	static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
	int folder_length = (int)(basename(file->path) - file->path);
	char path[PATH_MAX] = DEBUG_FOLDER "/.build-id/";

	if (!file->build_id.size)
		return false;
	for (size_t i = 0; i < file->build_id.size; i++)
		xt_append(path, sizeof path, "%02x%s", file->build_id.bytes[i], i ? "" : "/");
	xt_append(path, sizeof path, ".debug");
	for (size_t i = 0; !image_open(debug, path, &file->build_id); i++) {
		if (!*link || i == XT_COUNT(places))
			return false;
		*path = '\0';
		xt_append(path, sizeof path, "%s%.*s%s%s", places[i][0], folder_length, file->path,
			  places[i][1], link);
	}
	return true;
}

struct xt_symbols xt_symbols_read(const struct xt_code_file *file)
{
	struct image image, debug;

	if (!has_libelf || !image_open(&image, file->path, &file->build_id))
		return (struct xt_symbols){0};

	bool has_debug_file = !image.all_symbols && debug_file_open(&debug, file, image.debug_link);
	const struct image *best = has_debug_file && debug.all_symbols ? &debug : &image;
	struct xt_symbols symbols =
		copy_functions(best, best->all_symbols ? best->all_symbols : best->exports);

	if (has_debug_file)
		image_close(&debug);
	image_close(&image);
	return symbols;
}

const char *xt_symbols_find(const struct xt_symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}

	const struct xt_symbol *before = low ? &symbols->items[low - 1] : NULL;

	return before && address - before->address < before->size ? symbols->names + before->name : NULL;
}
