#include "common/metrics/zet.h"

#include <stdlib.h>

/* The kinds of handle that zelLoaderTranslateHandle takes. */
enum { DEVICE_HANDLE = 1, KERNEL_HANDLE = 10 };

enum { MAX_HANDLES = 65536 };

struct xt_zet xt_zet;

static ze_result_t (*translate)(int kind, void *handle, void **own);
static __typeof__(zetDeviceEnableMetricsExp) *loader_enable;

static ze_result_t unsupported(void)
{
	return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static void *find_in_loader(xt_ze_lookup_fn *lookup, const char *name)
{
	return lookup(name) ?: (void *)unsupported;
}

void xt_zet_bind(xt_ze_lookup_fn *lookup)
{
#define BIND(name) xt_zet.name = find_in_loader(lookup, #name);
	XT_ZET_FUNCTIONS(BIND)
#undef BIND
	translate = lookup("zelLoaderTranslateHandle");
	loader_enable = lookup("zetDeviceEnableMetricsExp");
}

static void *find_in_driver(ze_driver_handle_t driver, const char *name)
{
	void *address = NULL;

	return xt_zet.zeDriverGetExtensionFunctionAddress(driver, name, &address) || !address
		       ? (void *)unsupported
		       : address;
}

void xt_zet_complete(ze_driver_handle_t driver)
{
#define COMPLETE(name)                                                                                       \
	if ((void *)xt_zet.name == (void *)unsupported)                                                      \
		xt_zet.name = find_in_driver(driver, #name);
	XT_ZET_FUNCTIONS(COMPLETE)
#undef COMPLETE
}

/* With several drivers the loader may wrap handles, which a function of the driver's own cannot take. */
static void *unwrap(int kind, void *handle)
{
	void *own = handle;

	return translate && translate(kind, handle, &own) == ZE_RESULT_SUCCESS ? own : handle;
}

/* A failure shows when the groups are listed, and may be none: ZET_ENABLE_METRICS does the same. */
void xt_zet_enable(const struct xt_device_info *device)
{
	if (loader_enable && loader_enable(device->handle) == ZE_RESULT_SUCCESS)
		return;

	__typeof__(zetDeviceEnableMetricsExp) *enable =
		find_in_driver(device->driver, "zetDeviceEnableMetricsExp");

	enable(unwrap(DEVICE_HANDLE, device->handle));
}

ze_result_t xt_zet_kernel_address(const struct xt_device_info *device, ze_kernel_handle_t kernel,
				  uint64_t *address)
{
	ze_result_t (*get)(ze_kernel_handle_t, uint64_t *) =
		find_in_driver(device->driver, "zexKernelGetBaseAddress");

	return get(unwrap(KERNEL_HANDLE, kernel), address);
}

ze_result_t xt_zet_list(xt_zet_list_fn *list, void *parent, void ***handles, uint32_t *count)
{
	uint32_t room = 0;
	ze_result_t result = list(parent, &room, NULL);

	*handles = NULL;
	*count = 0;
	if (result != ZE_RESULT_SUCCESS || !room)
		return result;
	if (room > MAX_HANDLES)
		room = MAX_HANDLES;
	*handles = calloc(room, sizeof(void *));
	if (!*handles)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;

	uint32_t filled = room;

	result = list(parent, &filled, *handles);
	while (result == ZE_RESULT_SUCCESS && *count < room && (*handles)[*count])
		++*count;
	return result;
}
