/* The names of the functions in a program or library, read with libelf. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_build_id {
	uint8_t size; /* 0 if there is none */
	uint8_t bytes[39];
};

/* A file as it was when it was loaded, or a function in a Python file. */
struct xt_code_file {
	struct xt_build_id build_id;
	uint16_t function_at; /* where that function's name follows the path; 0 for native code */
	char path[];
};

struct xt_symbols {
	struct xt_symbol *items; /* by address */
	size_t count;
	char *names;
};

/* Loads libelf and the demangler, and returns whether there is a libelf. The writer thread must not do this:
 * the program may hold the dynamic linker's lock while it waits for the writer. */
bool xt_symbols_prepare(void);

/* Looks through the notes of a segment or a section. Leaves *id alone if they have none. */
void xt_build_id_find(struct xt_build_id *id, const char *notes, size_t size, size_t alignment);

/* From the file's own table, else from its separate debug file, else its exports. None if it is gone or has
 * been replaced by another build. They are never freed. */
struct xt_symbols xt_symbols_read(const struct xt_code_file *file);

/* The function that holds this address, or NULL. */
const char *xt_symbols_find(const struct xt_symbols *symbols, uint64_t address);
