/* Hands out our entry points for the driver's extension functions. */
#include "collector/level_zero/objects/driver.h"
#include "interpose/level_zero/hooks.h"
#include "interpose/routes.h"

ze_result_t xt_hook_get_extension(struct xt_call *call)
{
	XT_ARGS(zeDriverGetExtensionFunctionAddress);
	ze_result_t result = xt_call_forward(call);

	if (result != ZE_RESULT_SUCCESS)
		return result;

	void *address = *args->ppFunctionAddress;

	*args->ppFunctionAddress = xt_route_extension(args->name, address);
	/* The tracer may need it too, where the loader has none. */
	if (*args->ppFunctionAddress != address)
		xt_driver_offer(xt_function_find(args->name), address);
	return result;
}
