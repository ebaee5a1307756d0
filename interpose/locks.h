/* The linker sends the tracer's own uses of mutexes through locks.c, which counts them. */
#pragma once

#include <stdbool.h>

/* True outside the tracer's code only in a signal handler that has interrupted it. */
bool xt_holds_lock(void);
