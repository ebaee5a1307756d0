/* Whether the tracer will get into a program that is about to be started. Each function tells the launcher
 * if not. They allocate nothing, and so are safe in a signal handler and the child of a vfork. */
#pragma once

#include <stdbool.h>

/* With `searches`, a name without a slash is looked for in PATH. Returns whether there is such a program. */
bool xt_check_executable(const char *name, bool searches);

/* `tracer` is the file name under which it is preloaded. */
void xt_check_environment(const char *name, char *const envp[], const char *tracer);
