/* The regions of traced processes, as another process of the same user gets at them. */
#pragma once

#include <sys/types.h>

#include "writer/region.h"

/* Maps a region's memory file. NULL after a message, as for that of another build of xputrace. */
struct xt_region *xt_region_map(int fd);

/* The same for the System V segment that this process has made. */
struct xt_region *xt_region_attach(int segment, pid_t pid);

void xt_region_unmap(struct xt_region *region);

/* Runs a command of the form `xputrace NAME PID`: calls `visit` for that process and each traced descendant,
 * so the id of a launcher serves too. `visit` returns whether it succeeded. Returns the exit status. */
int xt_command_on_process(int argc, char **argv, const char *description,
			  bool (*visit)(struct xt_region *region));
