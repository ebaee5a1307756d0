/* Descriptors that share a process with a program's own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* As open(2), but close-on-exec and above 2, so that the file never stands in for a closed standard stream.
 * Returns the descriptor or a negative errno. */
int xt_open_private(const char *path, int flags, mode_t mode);

/* Reads as much of a kernel file's start as fits, as a string. Returns false, and leaves an empty one, if
 * there is nothing to read. */
bool xt_read_file_start(const char *path, char *text, size_t size);

/* Moves a long-lived descriptor clear of the low numbers, which a program that closes what it does not own
 * would reuse first. Returns its number, which is the old one if there is no room. */
int xt_move_aside(int fd);
