/* What a module's native binary says of its kernels: how long they are, and which lines they come from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_binary_kernel {
	char *name;
	uint32_t section, size;
};

struct xt_binary_line {
	uint32_t section, start, end; /* offsets into that kernel */
	uint32_t line, file;
};

/* All zero is a binary of which nothing is known. */
struct xt_binary {
	struct xt_binary_kernel *kernels;
	struct xt_binary_line *lines; /* sorted */
	char **files;
	size_t kernel_count, line_count, file_count;
	size_t kernel_capacity, line_capacity, file_capacity;
	bool has_unreadable_lines;
};

/* Loads libelf and libdw, and so takes the dynamic linker's lock. Returns false without libelf. Bytes that
 * are no ELF file give an empty binary. Changes the bytes, and keeps no pointer to them. */
bool xt_binary_read(struct xt_binary *binary, void *bytes, size_t size);

void xt_binary_free(struct xt_binary *binary);

/* Each is NULL if there is none. */
const struct xt_binary_kernel *xt_binary_find_kernel(const struct xt_binary *binary, const char *name);
const struct xt_binary_line *xt_binary_find_line(const struct xt_binary *binary, uint32_t section,
						 uint32_t offset);
