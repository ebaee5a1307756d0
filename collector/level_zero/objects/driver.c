#include "collector/level_zero/objects/driver.h"

#include "common/inlining.h"
#include "common/message.h"

void *xt_loader_symbol(const char *name)
{
	return xt_library_symbol(XT_API_LEVEL_ZERO, name);
}

static ze_result_t unsupported(void)
{
	return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

void xt_driver_bind(void)
{
	xt_library_bind(XT_API_LEVEL_ZERO, unsupported);
}

void xt_driver_offer(enum xt_function_id function, void *address)
{
	atomic_compare_exchange_strong(&xt_driver_table[function], &(void *){unsupported}, address);
}

bool xt_driver_require(ze_driver_handle_t driver, enum xt_function_id function)
{
	void *address = NULL;

	if (xt_driver_table[function] == unsupported &&
	    !XT_ZE(zeDriverGetExtensionFunctionAddress)(driver, xt_function_name(function), &address) &&
	    address)
		xt_driver_offer(function, address);
	return xt_driver_table[function] != unsupported;
}

XT_RARE void xt_driver_complain(enum xt_function_id function, ze_result_t result)
{
	static _Atomic ze_result_t last[XT_FUNCTION_COUNT];

	/* A late destructor of the program's may make a call after the loader has shut down. */
	if (result == ZE_RESULT_ERROR_UNINITIALIZED || atomic_exchange(&last[function], result) == result)
		return;
	if (result == ZE_RESULT_ERROR_DEVICE_LOST)
		xt_warn("a device was lost (ZE_RESULT_ERROR_DEVICE_LOST); its unfinished work is counted as "
			"lost");
	else
		xt_warn("the tracer's own call of %s failed with %s; the program goes on, and the trace may "
			"lack something",
			xt_function_name(function), xt_result_name(result));
}
