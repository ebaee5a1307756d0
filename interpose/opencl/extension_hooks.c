/* Hands out our entry points for the driver's extension functions. */
#include <dlfcn.h>

#include "common/text.h"
#include "interpose/opencl/hooks.h"
#include "interpose/routes.h"

/* Each platform has its own functions and there is one entry point for a name, which goes to Intel's GPU
 * driver. */
static uintptr_t route_extension(struct xt_call *call, const char *name)
{
	void *address = (void *)xt_call_forward(call);
	Dl_info place;
	bool is_intels =
		address && dladdr(address, &place) && xt_starts_with(basename(place.dli_fname), "libigdrcl");

	return (uintptr_t)(is_intels ? xt_route_extension(name, address) : address);
}

uintptr_t xt_cl_hook_get_extension(struct xt_call *call)
{
	XT_ARGS(clGetExtensionFunctionAddress);

	return route_extension(call, args->func_name);
}

uintptr_t xt_cl_hook_get_platform_extension(struct xt_call *call)
{
	XT_ARGS(clGetExtensionFunctionAddressForPlatform);

	return route_extension(call, args->func_name);
}
