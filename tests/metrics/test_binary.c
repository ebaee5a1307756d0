/* Kernels and lines in a binary from Intel's compiler. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/metrics/binary.h"
#include "common/text.h"
#include "tests/unit/harness.h"

static uint8_t original[1 << 15], bytes[sizeof original];
static size_t size;
static struct xt_binary binary;

static void load(void)
{
	FILE *file = fopen(LINES_BINARY, "rb");

	ck_assert_ptr_nonnull(file);
	size = fread(original, 1, sizeof original, file);
	memcpy(bytes, original, size);
	fclose(file);
}

/* 0 for none. */
static uint32_t line_at(const char *kernel, uint32_t offset)
{
	const struct xt_binary_line *line =
		xt_binary_find_line(&binary, xt_binary_find_kernel(&binary, kernel)->section, offset);

	ck_assert(!line || !strcmp(binary.files[line->file], "lines.cl"));
	return line ? line->line : 0;
}

TEST(each_instruction_has_the_line_that_readelf_gives)
{
	static const struct {
		const char *kernel;
		uint32_t rows[16][2];
	} tables[] = {
		{"scale",
		 {{0, 1},
		  {0x158, 3},
		  {0x1c0, 7},
		  {0x1c8, 3},
		  {0x1f8, 4},
		  {0x228, 6},
		  {0x238, 5},
		  {0x240, 6},
		  {0x250, 7},
		  {0x2b0, 0}}},
		{"relax",
		 {{0, 9},
		  {0x158, 11},
		  {0x1c0, 13},
		  {0x1d0, 11},
		  {0x200, 12},
		  {0x230, 13},
		  {0x290, 14},
		  {0x2a0, 13},
		  {0x2b8, 14},
		  {0x2d8, 13},
		  {0x308, 15},
		  {0x318, 16},
		  {0x380, 0}}},
	};

	load();
	ck_assert(xt_binary_read(&binary, bytes, size) && !binary.has_unreadable_lines);
	ck_assert_uint_eq(xt_binary_find_kernel(&binary, "scale")->size, 0x340);
	ck_assert_ptr_null(xt_binary_find_kernel(&binary, "scal"));
	for (size_t i = 0; i < XT_COUNT(tables); i++) {
		const uint32_t(*row)[2] = tables[i].rows;

		for (uint32_t offset = 0; offset < 0x400; offset += 8) {
			row += row[0][1] && offset == row[1][0];
			ck_assert_uint_eq(line_at(tables[i].kernel, offset), row[0][1]);
		}
	}
	xt_binary_free(&binary);
}

TEST(damage_never_gives_a_line_outside_the_tables)
{
	load();
	for (int round = 0; round < 3000; round++) {
		memcpy(bytes, original, size);
		for (unsigned hits = 1 + xt_test_random(30); hits; hits--)
			bytes[xt_test_random((unsigned)size)] = (uint8_t)xt_test_random(256);
		ck_assert(xt_binary_read(&binary, bytes, round % 10 ? size : xt_test_random((unsigned)size)));
		for (const struct xt_binary_line *line = binary.lines;
		     line < binary.lines + binary.line_count; line++)
			ck_assert(line->start < line->end && line->line && line->file < binary.file_count);
		xt_binary_free(&binary);
	}
}

/* The start of a DWARF 2 line table, as far as its files. Instructions have 4 bytes, and there is one folder.
 */
static const uint8_t version_2[] = {0, 0, 0, 0, 2, 0, 0, 0, 0, 0,   4,   1,   0xfd, 12, 10,
				    0, 1, 1, 1, 1, 0, 0, 0, 1, 's', 'r', 'c', 0,    0};

/* Two units with the same files, in two kernels. Instruction i of each comes from file i + 1. */
static void write_units(FILE *out, uint32_t file_count)
{
	for (uint64_t section = 1; section <= 2; section++) {
		long start = ftell(out);

		fwrite(version_2, 1, sizeof version_2, out);
		for (uint32_t i = 0; i < file_count; i++)
			fprintf(out, "%u%c%c%c%c", i, 0, i % 2, 0, 0);
		fputc(0, out);

		uint32_t header_length = (uint32_t)(ftell(out) - start - 10);

		fwrite("\0\11\2", 1, 3, out); /* the address */
		fwrite(&(uint64_t){section << 32}, 8, 1, out);
		/* The file, a row, and one instruction on. The last file is not in the table. */
		for (uint32_t file = 1; file <= file_count + 1; file++)
			fprintf(out, "\4%c%c%c\1\2\1", file | 0x80, file >> 7 | 0x80, file >> 14);
		fwrite("\0\1\1", 1, 3, out);

		long end = ftell(out);

		fseek(out, start, SEEK_SET);
		fwrite(&(uint32_t){(uint32_t)(end - start - 4)}, 4, 1, out);
		fseek(out, start + 6, SEEK_SET);
		fwrite(&header_length, 4, 1, out);
		fseek(out, end, SEEK_SET);
	}
}

TEST(each_of_very_many_files_is_kept_once)
{
	enum { FILES = 100000 };
	struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char names[16];
	} start = {.names = "\0.debug_line"};
	char *image, path[32];
	FILE *out = open_memstream(&image, &size);

	load();
	memcpy(&start.header, original, sizeof start.header);
	start.header.e_shoff = sizeof start.header;
	start.header.e_shnum = XT_COUNT(start.sections);
	start.header.e_shstrndx = 1;
	fwrite(&start, sizeof start, 1, out);
	write_units(out, FILES);
	fclose(out);
	start.sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
					 .sh_offset = sizeof start - sizeof start.names,
					 .sh_size = sizeof start.names};
	start.sections[2] = (Elf64_Shdr){.sh_name = 1,
					 .sh_type = SHT_PROGBITS,
					 .sh_offset = sizeof start,
					 .sh_size = size - sizeof start};
	memcpy(image, &start, sizeof start);

	ck_assert(xt_binary_read(&binary, image, size) && !binary.has_unreadable_lines);
	ck_assert_uint_eq(binary.file_count, FILES);
	for (uint32_t i = 0; i < FILES; i += 997) {
		snprintf(path, sizeof path, "%s%u", i % 2 ? "src/" : "", i);
		ck_assert_str_eq(binary.files[xt_binary_find_line(&binary, 1 + i % 3 % 2, 4 * i)->file],
				 path);
	}
	ck_assert_ptr_null(xt_binary_find_line(&binary, 1, 4 * FILES));
	xt_binary_free(&binary);
	free(image);
}
