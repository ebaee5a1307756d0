/* For `xputrace run`: what can be known to be wrong with the settings only by asking the machine. */
#pragma once

#include "common/settings.h"

bool xt_settings_need_machine(const struct xt_settings *settings);

/* Initialises Level Zero, so it is for a child process. Says what is wrong: a device or a metric that is not
 * there, or a custom group that cannot be built. A machine without metrics is no fault, since the timeline
 * still works. */
bool xt_settings_fit_machine(const struct xt_settings *settings);
