/* How the simulated driver is told from a real one. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define XT_DRIVERS_VARIABLE "ZE_ENABLE_ALT_DRIVERS"
#define XT_SIMULATOR_LIBRARY "libxputrace-sim.so"
#define XT_SIMULATED_MARK "(simulated)"

/* Whether the loader is told to use it, by --simulate or by the user. For what comes before any device. */
static inline bool xt_driver_is_simulated(void)
{
	return strstr(getenv(XT_DRIVERS_VARIABLE) ?: "", XT_SIMULATOR_LIBRARY) != NULL;
}

static inline bool xt_model_is_simulated(const char *model)
{
	return strstr(model, XT_SIMULATED_MARK) != NULL;
}
