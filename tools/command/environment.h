/* Setting up the command's own environment, which the program then inherits. Each function that can fail says
 * why and returns a negative errno. */
#pragma once

#include <limits.h>

/* Looks beside the executable, as in the build folder, then in `folder`, which starts with a slash and leads
 * from there to where `meson install` puts the file. */
int xt_find_own_file(char path[PATH_MAX], const char *folder, const char *name);

int xt_environment_set(const char *variable, const char *value);

/* Adds the tracer to LD_PRELOAD, unless it is there. */
int xt_environment_preload_tracer(void);

/* Makes the loader use the simulated driver with this preset, NULL for the default. -EINVAL if there is none
 * such. */
int xt_environment_simulate(const char *preset);

void xt_print_simulate_help(void);
