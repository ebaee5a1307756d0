/* What the scenarios of control share with others. */
#pragma once

#include <stdint.h>

/* Launches one kernel on a new list and waits for it. */
void run_kernel(uint32_t groups);

/* Runs `xputrace COMMAND PID` on this process, if it is traced, with its stdout in the file "answer". */
void ask_xputrace(const char *command);
