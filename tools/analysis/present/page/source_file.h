/* Reading a source file that a trace names. A trace may come from anyone and its page may go to anyone, so
 * nothing else is read. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct xt_source_file {
	char **lines; /* valid UTF-8 without tabs or line ends; the first is line 1 */
	size_t line_count;
	int64_t changed_ns; /* on the realtime clock */
	char *text;
};

/* It has no lines unless it is a regular text file of at most 2 MiB whose name, after any links, ends as a
 * source file's does. */
struct xt_source_file xt_source_file_read(const char *path);

void xt_source_file_free(struct xt_source_file *file);
