/* The real Level Zero loader, for the tracer's own calls, which are never traced. */
#pragma once

#include "collector/core/libraries.h"
#include "common/level_zero.h"

/* As xt_library_symbol. */
void *xt_loader_symbol(const char *name);

/* Fills the table behind XT_ZE. */
void xt_driver_bind(void);

/* Takes the driver's own function for one that the loader lacks. */
void xt_driver_offer(enum xt_function_id function, void *address);

/* Asks the driver for a function that the loader lacks. Returns whether it is to be had. */
bool xt_driver_require(ze_driver_handle_t driver, enum xt_function_id function);

/* As in XT_ZE(zeEventHostReset)(event). A function that is not there gives
 * ZE_RESULT_ERROR_UNSUPPORTED_FEATURE. */
#define XT_ZE XT_REAL

void xt_driver_complain(enum xt_function_id function, ze_result_t result);

static inline bool xt_driver_check(enum xt_function_id function, ze_result_t result)
{
	if (result != ZE_RESULT_SUCCESS)
		xt_driver_complain(function, result);
	return result == ZE_RESULT_SUCCESS;
}

/* Makes a call and is true if it succeeds. Each kind of failure gets one message. */
#define XT_TRY(name, ...) xt_driver_check(XT_##name, XT_ZE(name)(__VA_ARGS__))
