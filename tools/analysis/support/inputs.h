/* The trace files that a command was given. None is kept open. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "tools/analysis/base/table.h"

/* Perfetto needs over 1 KB for each of our events, and a browser tab gets about 2 GB. */
enum { XT_BROWSER_EVENT_LIMIT = 2000000 };
#define XT_BROWSER_ADVICE                                                                                    \
	"likely too big for Perfetto in a browser; cut it down with `xputrace merge` and --from, --to, "     \
	"--ranks, "                                                                                          \
	"--devices or --categories"

struct xt_input {
	char *path;
	int64_t size;
	bool is_regular;
};

/* All zero to begin with. */
struct xt_inputs {
	struct xt_table files; /* of struct xt_input, by device and inode */
	int64_t total_size;
	bool has_folder;
};

/* Adds a file, "-" for the standard input, or the *.json and *.pftrace files, plain or gzipped, of a folder.
 * A file that is named twice counts once. Returns 0, or a negative errno after saying why. */
int xt_inputs_add(struct xt_inputs *inputs, const char *path);

/* Whoever names just one rank's trace does not miss the others. */
static inline bool xt_inputs_is_one_named(const struct xt_inputs *inputs)
{
	return inputs->files.count == 1 && !inputs->has_folder;
}

/* The input that is this file, or NULL. */
const struct xt_input *xt_inputs_find(const struct xt_inputs *inputs, const struct stat *status);

void xt_inputs_free(struct xt_inputs *inputs);
