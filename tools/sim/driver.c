/* Initialisation, driver handles and contexts. */
#include <level_zero/zet_api.h>
#include <stdio.h>
#include <string.h>

#include "dispatch.h"
#include "engine.h"
#include "intel.h"
#include "machine.h"

/* XT_SIMULATOR_SYMBOL, by which xputrace knows this library under any file name. */
__attribute__((visibility("default"))) const char xputrace_simulator = 1;

static const ze_driver_extension_properties_t extensions[] = {
	{ZE_PCI_PROPERTIES_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_DEVICE_IP_VERSION_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_EVENT_QUERY_TIMESTAMPS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_EVENT_POOL_COUNTER_BASED_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZE_MUTABLE_COMMAND_LIST_EXP_NAME, ZE_MAKE_VERSION(1, 1)},
	{ZE_RECORD_REPLAY_GRAPH_EXT_NAME, ZE_MAKE_VERSION(1, 0)},
	{SIM_GRAPH_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZET_MULTI_METRICS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
	{ZET_GLOBAL_METRICS_TIMESTAMPS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
};

ze_result_t zeInit(ze_init_flags_t flags)
{
	SIM_ENTER();
	if (flags && !(flags & ZE_INIT_FLAG_GPU_ONLY))
		return ZE_RESULT_ERROR_UNINITIALIZED;
	return sim_machine_power_on();
}

ze_result_t zeInitDrivers(uint32_t *count, ze_driver_handle_t *drivers, ze_init_driver_type_desc_t *desc)
{
	SIM_ENTER();
	if (!(desc->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU))
		return sim_enumerate(count, drivers, NULL, 0);
	SIM_TRY(sim_machine_power_on());
	return sim_enumerate(count, drivers, sim_machine.drivers, sim_machine.driver_count);
}

ze_result_t zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers)
{
	SIM_ENTER();
	if (!sim_machine.driver_count)
		return ZE_RESULT_ERROR_UNINITIALIZED;
	return sim_enumerate(count, drivers, sim_machine.drivers, sim_machine.driver_count);
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t handle, ze_api_version_t *version)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	*version = ZE_API_VERSION_1_17;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t handle, ze_driver_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	properties->driverVersion = 0x01030000 + 39000;
	memset(&properties->uuid, 0, sizeof(properties->uuid));
	snprintf((char *)properties->uuid.id, sizeof(properties->uuid.id), "simulated-%04x",
		 driver->model->device_id & 0xffff);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetIpcProperties(ze_driver_handle_t handle, ze_driver_ipc_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	properties->flags = ZE_IPC_PROPERTY_FLAG_EVENT_POOL;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t handle, uint32_t *count,
					   ze_driver_extension_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	if (sim_fit(count, properties, SIM_COUNT(extensions)))
		memcpy(properties, extensions, *count * sizeof(*properties));
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t handle, const char *name, void **address)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	*address = sim_dispatch_find(name);
	return *address ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t get_default_context(ze_driver_handle_t handle, ze_context_handle_t *context)
{
	SIM_GET(driver, driver, handle);
	*context = (ze_context_handle_t)driver->default_context;
	return ZE_RESULT_SUCCESS;
}

ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t handle)
{
	ze_context_handle_t context = NULL;
	struct sim_entry entered = sim_enter(__func__, false);

	if (entered.result == ZE_RESULT_SUCCESS)
		get_default_context(handle, &context);
	sim_leave(&entered);
	return context;
}

static ze_result_t create_context(ze_driver_handle_t handle, ze_context_handle_t *context)
{
	SIM_GET(driver, driver, handle);
	*context = (ze_context_handle_t)SIM_NEW(context, NULL);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc,
			    ze_context_handle_t *context)
{
	SIM_ENTER();
	return create_context(driver, context);
}

ze_result_t zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t device_count,
			      ze_device_handle_t *devices, ze_context_handle_t *context)
{
	SIM_ENTER();
	for (uint32_t i = 0; i < device_count; i++) {
		SIM_GET(device, device, devices[i]);
	}
	return create_context(driver, context);
}

ze_result_t zeContextDestroy(ze_context_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	if (context->pool_count)
		sim_misuse("context %p still has %u event or query pools", (void *)handle,
			   context->pool_count);
	sim_object_destroy(&context->object);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextGetStatus(ze_context_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(context, context, handle);
	return sim_engine_status();
}
