/* The traced processes that `xputrace run` has started, directly or not. Each hands over its region as it
 * starts (common/launcher.h), so that its trace can be finished if it dies. */
#pragma once

#include <sys/types.h>

/* Before the program starts. If this fails, traces are still written, but not recovered. */
void xt_regions_listen(void);

/* Takes in new processes, and sees to those that have ended. */
void xt_regions_tend(pid_t program);

/* The same for the last time, with the program's name and wait status. Processes that live on are left to
 * themselves. Then says what has not been traced. */
void xt_regions_finish(const char *name, int wait_status);

/* The paths of the traces of the processes that have ended. */
char *const *xt_regions_traces(size_t *count);
