/* Finds GPU use that goes past the tracer, so that `xputrace run` can say what a trace lacks or why there is
 * none. Does nothing without `run`. */
#pragma once

#include <stdbool.h>

/* For a process that is about to end or exec. Safe in a signal handler and the child of a vfork. */
void xt_unseen_tell(void);

/* For a program that is about to be started. With `searches`, its name is looked for in PATH. */
void xt_unseen_check_child(const char *name, bool searches, char *const envp[]);
