/* `xputrace run --passes`: one run of the program for each metric group. */
#pragma once

#include "common/settings.h"

/* Says why, if the settings or the launcher rule passes out. */
bool xt_passes_are_possible(const struct xt_settings *settings);

/* `run` runs the program as xt_program_run does. Returns the wait status of the last pass, or a negative
 * errno after saying why. *trace is the joined trace's path, which the caller frees, or else NULL. */
int xt_passes_run(char **argv, int (*run)(char **argv), const char *output_template, char **trace);
