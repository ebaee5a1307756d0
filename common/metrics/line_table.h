/* Runs the line programs of a DWARF .debug_line section, versions 2 to 4. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The instructions from `start` up to `end` come from this line. The texts point into the section. */
struct xt_line_range {
	uint64_t start, end;
	uint32_t line;
	const char *folder, *file; /* `folder` may be empty */
};

typedef void xt_line_range_fn(const struct xt_line_range *range, void *context);

/* Visits the ranges of a section whose addresses have been relocated. Reads nothing outside it, whatever it
 * holds. Returns false if some part was damaged or of another version, or without memory. */
bool xt_line_table_read(const uint8_t *section, size_t size, xt_line_range_fn *visit, void *context);
