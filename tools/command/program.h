/* Running the user's program so that the command's caller cannot tell it from a direct run. */
#pragma once

#include <sys/types.h>

/* The statuses that env(1) and the shells use. */
#define XT_EXIT_CANNOT_LAUNCH 125
#define XT_EXIT_NOT_EXECUTABLE 126
#define XT_EXIT_NOT_FOUND 127

/* Runs the program as a child, passes signals on to it, and returns its wait status, or a negative errno
 * after saying why. From then on the caller has signals blocked and no standard input or output.
 * Meanwhile `tend` is called a few times a second. */
int xt_program_run(char **argv, void (*tend)(pid_t program));

/* Ends this process by the signal that ended the program, or else returns the program's exit status. */
int xt_program_pass_on_status(int wait_status);
