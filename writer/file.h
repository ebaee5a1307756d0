/* The trace's file, in a process whose program may close the descriptor or reuse its number at any time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_file {
	int fd;
	bool is_regular;
	uint64_t device, inode;
	const char *path; /* borrowed */
};

/* Takes over a descriptor of the file at `path`. Returns 0 or a negative errno. */
int xt_file_adopt(struct xt_file *file, int fd, const char *path);

/* Writes it all, or returns a negative errno: -ETIMEDOUT for a reader that has stalled. A regular file is
 * then cut back to `offset`. The caller has SIGPIPE and SIGXFSZ blocked. */
int xt_file_write(struct xt_file *file, uint64_t offset, const char *bytes, size_t size);

/* Cuts a regular file back to this size. Returns 0 or a negative errno. */
int xt_file_cut(struct xt_file *file, uint64_t size);

const char *xt_file_error(int error);

/* In the child of a fork, where an open pipe would keep its reader waiting. Accepts a file that was never
 * opened. */
void xt_file_let_go(struct xt_file *file);
