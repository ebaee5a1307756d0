/* What this process has been asked to do. Valid once the session is prepared. */
#pragma once

#include "common/settings.h"
#include "common/trace_clock.h"

extern struct xt_settings xt_settings;
extern struct xt_trace_clock xt_trace_clock;
