/* A call's arguments for a subscriber, by the same capture and decoders as the trace's. */
#pragma once

#include "collector/core/subscribers.h"

void xt_walk_arguments(const struct xt_observation *observation,
		       void (*visit)(void *user, const struct xputrace_value *value), void *user);
