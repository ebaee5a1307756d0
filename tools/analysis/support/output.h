/* A file that a command writes. It takes its name only once it is whole, and never replaces an input. */
#pragma once

#include <stdio.h>

#include "tools/analysis/support/inputs.h"

struct xt_output {
	FILE *stream;
	char *path;
	char *draft_path; /* NULL if the stream goes straight to a device or pipe */
	char *buffer;
};

/* NULL or "-" is the standard output, and a name that ends in .gz is compressed. An existing file is replaced
 * only with `may_replace`. One output is open at a time. Returns 0, or a negative errno after saying why. */
int xt_output_open(struct xt_output *output, const char *path, const struct xt_inputs *inputs,
		   bool may_replace);

/* Keeps the file if `error` is 0 and all of it was written. Returns `error`, or else its own after saying
 * why.
 */
int xt_output_close(struct xt_output *output, int error);
