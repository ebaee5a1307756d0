/* Descriptors that share a process with a program's own. */
#pragma once

#include <sys/types.h>

/* As open(2), but close-on-exec and above 2, so that the file never stands in for a closed standard stream.
 * Returns the descriptor or a negative errno. */
int xt_open_private(const char *path, int flags, mode_t mode);

/* Moves a long-lived descriptor clear of the low numbers, which a program that closes what it does not own
 * would reuse first. Returns its number, which is the old one if there is no room. */
int xt_move_aside(int fd);
