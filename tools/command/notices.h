/* What `xputrace run` says of the things that it could not trace. */
#pragma once

#include "common/launcher.h"

void xt_notices_add(const struct xt_notice *notice);

/* Once the program has ended. If there is no trace, always gives a reason. */
void xt_notices_say(const char *program, bool was_killed, bool has_device_work);
