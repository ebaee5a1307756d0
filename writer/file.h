/* The trace's file, in a process whose program may close the descriptor or reuse its number at any time. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct xt_file {
	int fd;
	bool is_on_ext4;
	bool is_regular;
	bool was_emptied; /* or cut short, by someone else */
	uint64_t device, inode;
	const char *path; /* borrowed */
};

/* Takes over a descriptor of the file at `path`. Returns 0 or a negative errno. */
int xt_file_adopt(struct xt_file *file, int fd, const char *path);

/* Writes it all, or returns a negative errno: -ETIMEDOUT for a reader that has stalled. A regular file is
 * then cut back to `offset`. The caller has SIGPIPE and SIGXFSZ blocked. For `is_uncached`, see pace.h. */
int xt_file_write(struct xt_file *file, uint64_t offset, const char *bytes, size_t size, bool is_uncached);

/* Cuts a regular file back to this size. Returns 0 or a negative errno. */
int xt_file_cut(struct xt_file *file, uint64_t size);

/* Whether its path still leads to it. */
bool xt_file_is_at_path(const struct xt_file *file);

/* For a file that is no longer at its path: whether it has been given another name, which is then in `path`.
 */
bool xt_file_find_new_name(const struct xt_file *file, char path[PATH_MAX]);

/* For a file that was removed: copies its first `size` bytes to a new one at its path, or at the next free
 * name, which goes into `path`. The copy takes its place. Returns 0 or a negative errno. */
int xt_file_restore(struct xt_file *file, uint64_t size, char path[PATH_MAX]);

const char *xt_file_error(int error);

/* Closes it, as in the child of a fork, where an open pipe would keep its reader waiting. Accepts a file that
 * was never opened. */
void xt_file_let_go(struct xt_file *file);
