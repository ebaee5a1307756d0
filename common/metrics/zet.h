/* The driver's metric and sysman functions, as the library and the command both call them. */
#pragma once

#include "common/devices.h"
#include "common/level_zero.h"
#include "common/library.h"

/* clang-format off */
#define XT_ZET_FUNCTIONS(X) \
	X(zeContextCreate) X(zeContextDestroy) X(zeDriverGetExtensionFunctionAddress) \
	X(zetContextActivateMetricGroups) X(zetDeviceCreateMetricGroupsFromMetricsExp) \
	X(zetMetricCreateFromProgrammableExp2) X(zetMetricDestroyExp) X(zetMetricGet) X(zetMetricGetProperties) \
	X(zetMetricGroupAddMetricExp) X(zetMetricGroupCloseExp) X(zetMetricGroupDestroyExp) X(zetMetricGroupGet) \
	X(zetMetricGroupGetProperties) X(zetMetricProgrammableGetExp) X(zetMetricProgrammableGetParamInfoExp) \
	X(zetMetricProgrammableGetParamValueInfoExp) X(zetMetricProgrammableGetPropertiesExp) \
	X(zetMetricStreamerClose) X(zetMetricStreamerOpen) \
	X(zesInit) X(zesDriverGet) X(zesDeviceGet) X(zesDevicePciGetProperties) \
	X(zesDeviceEnumEngineGroups) X(zesEngineGetActivity) X(zesEngineGetProperties) \
	X(zesDeviceEnumFrequencyDomains) X(zesFrequencyGetProperties) X(zesFrequencyGetState) \
	X(zesDeviceEnumMemoryModules) X(zesMemoryGetProperties) X(zesMemoryGetState) \
	X(zesDeviceEnumPowerDomains) X(zesPowerGetEnergyCounter) X(zesPowerGetProperties) \
	X(zesDeviceEnumTemperatureSensors) X(zesTemperatureGetProperties) X(zesTemperatureGetState)
/* clang-format on */

#define XT_EVENT_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED
#define XT_TIME_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED

/* For the texts in a structure that the driver has filled. */
#define XT_TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

/* A function that neither the loader nor the driver has gives ZE_RESULT_ERROR_UNSUPPORTED_FEATURE. */
extern struct xt_zet {
	XT_ZET_FUNCTIONS(XT_LIBRARY_MEMBER)
} xt_zet;

/* Looks up the loader's functions. Comes before all else here, and before any lock: it takes the dynamic
 * linker's. */
void xt_zet_bind(xt_ze_lookup_fn *lookup);

/* Asks the driver for the functions that an old loader lacks. */
void xt_zet_complete(ze_driver_handle_t driver);

/* Turns a device's metrics on after initialisation, which new drivers allow. May load libraries. */
void xt_zet_enable(const struct xt_device_info *device);

/* Where the kernel's first instruction lies on the device. */
ze_result_t xt_zet_kernel_address(const struct xt_device_info *device, ze_kernel_handle_t kernel,
				  uint64_t *address);

/* Makes the two calls of a function that lists its parent's handles. The caller frees *handles, also after a
 * failure. */
#define XT_ZET_LIST(function, parent, handles, count)                                                        \
	xt_zet_list((xt_zet_list_fn *)xt_zet.function, parent, handles, count)

typedef ze_result_t xt_zet_list_fn(void *parent, uint32_t *count, void *handles);

ze_result_t xt_zet_list(xt_zet_list_fn *list, void *parent, void ***handles, uint32_t *count);
