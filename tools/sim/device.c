/* Finding devices, their properties and their clocks. */
#include <stdio.h>
#include <string.h>

#include "engine.h"
#include "machine.h"
#include "metric.h"
#include "settings.h"

#define INTEL_VENDOR_ID 0x8086

/* Assigns a whole properties structure, keeping the caller's stype and pNext. */
#define SET_PROPERTIES(properties, ...)                                                                      \
	(*(properties) = (__typeof__(*(properties))){                                                        \
		 .stype = (properties)->stype, .pNext = (properties)->pNext, __VA_ARGS__})

static ze_device_uuid_t make_uuid(const struct sim_device *device)
{
	uint32_t id = device->model->device_id;
	ze_device_uuid_t uuid = {
		{INTEL_VENDOR_ID & 0xff, INTEL_VENDOR_ID >> 8, id & 0xff, (uint8_t)(id >> 8)}};

	uuid.id[8] = sim_pci_bus(device->tiles[0]);
	if (device->tile_count < device->model->tiles)
		uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 1] = (uint8_t)(device->tiles[0]->index + 1);
	return uuid;
}

ze_result_t zeDeviceGet(ze_driver_handle_t handle, uint32_t *count, ze_device_handle_t *devices)
{
	SIM_ENTER();
	SIM_GET(driver, driver, handle);
	return sim_enumerate(count, devices, driver->devices, driver->device_count);
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t handle, uint32_t *count, ze_device_handle_t *devices)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	return sim_enumerate(count, devices, device->children, device->child_count);
}

ze_result_t zeDeviceGetRootDevice(ze_device_handle_t handle, ze_device_handle_t *root)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	*root = (ze_device_handle_t)device->parent;
	return ZE_RESULT_SUCCESS;
}

static void fill_chained_properties(const struct sim_device *device, void *chain)
{
	const struct sim_model *model = device->model;
	ze_eu_count_ext_t *engines = sim_chain_find(chain, ZE_STRUCTURE_TYPE_EU_COUNT_EXT);
	ze_device_ip_version_ext_t *ip = sim_chain_find(chain, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
	ze_mutable_command_list_exp_properties_t *mutation =
		sim_chain_find(chain, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES);
	ze_record_replay_graph_ext_properties_t *graphs =
		sim_chain_find(chain, ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES);

	if (engines)
		engines->numTotalEUs = sim_vector_engines(model) * device->tile_count;
	if (ip)
		ip->ipVersion = model->ip_version;
	if (mutation)
		SET_PROPERTIES(mutation, .mutableCommandFlags = SIM_ALL_MUTATIONS);
	if (graphs)
		graphs->graphFlags = ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t handle, ze_device_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	const struct sim_model *model = device->model;
	bool wants_rate = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;

	SET_PROPERTIES(properties, .type = ZE_DEVICE_TYPE_GPU, .vendorId = INTEL_VENDOR_ID,
		       .deviceId = model->device_id,
		       .flags = device->parent ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
		       .subdeviceId = device->tiles[0]->index, .coreClockRate = 1600,
		       .maxMemAllocSize = model->memory_bytes * device->tile_count,
		       .maxHardwareContexts = 65536, .numThreadsPerEU = 8, .physicalEUSimdWidth = 16,
		       .numEUsPerSubslice = 8, .numSubslicesPerSlice = model->subslices_per_slice,
		       .numSlices = model->slices * device->tile_count,
		       .timerResolution =
			       wants_rate ? model->ticks_per_second : 1000000000 / model->ticks_per_second,
		       .timestampValidBits = model->timestamp_bits,
		       .kernelTimestampValidBits = model->kernel_timestamp_bits, .uuid = make_uuid(device));
	snprintf(properties->name, sizeof(properties->name), "%s", model->name);
	fill_chained_properties(device, properties->pNext);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t handle,
					 ze_device_compute_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	SET_PROPERTIES(properties, .maxTotalGroupSize = SIM_MAX_GROUP_SIZE,
		       .maxGroupSizeX = SIM_MAX_GROUP_SIZE, .maxGroupSizeY = SIM_MAX_GROUP_SIZE,
		       .maxGroupSizeZ = SIM_MAX_GROUP_SIZE, .maxGroupCountX = UINT32_MAX,
		       .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
		       .maxSharedLocalMemory = 128 << 10, .numSubGroupSizes = 2, .subGroupSizes = {16, 32});
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t handle, ze_device_module_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	ze_device_fp_flags_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
				    ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_FMA;

	SET_PROPERTIES(properties, .spirvVersionSupported = ZE_MAKE_VERSION(1, 5),
		       .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
				ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
		       .fp16flags = ieee, .fp32flags = ieee, .fp64flags = ieee, .maxArgumentsSize = 2048,
		       .printfBufferSize = 4 << 20);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t handle, uint32_t *count,
						   ze_command_queue_group_properties_t *groups)
{
	static const ze_command_queue_group_property_flags_t flags[SIM_ORDINAL_COUNT] = {
		[SIM_COMPUTE_ORDINAL] = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
					ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
					ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS |
					ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS,
		[SIM_COPY_ORDINAL] = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
	};

	SIM_ENTER();
	SIM_GET(device, device, handle);
	for (uint32_t i = 0, wanted = sim_fit(count, groups, SIM_ORDINAL_COUNT); i < wanted; i++)
		SET_PROPERTIES(&groups[i], .flags = flags[i],
			       .maxMemoryFillPatternSize = SIM_MAX_PATTERN_SIZE, .numQueues = 1);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t handle, uint32_t *count,
					ze_device_memory_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (sim_fit(count, properties, 1))
		SET_PROPERTIES(properties, .maxClockRate = 3200, .maxBusWidth = 64,
			       .totalSize = device->model->memory_bytes * device->tile_count, .name = "HBM");
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryAccessProperties(ze_device_handle_t handle,
					      ze_device_memory_access_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	ze_memory_access_cap_flags_t access = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;

	SET_PROPERTIES(properties, .hostAllocCapabilities = access, .deviceAllocCapabilities = access,
		       .sharedSingleDeviceAllocCapabilities = access);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCacheProperties(ze_device_handle_t handle, uint32_t *count,
				       ze_device_cache_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (sim_fit(count, properties, 1))
		SET_PROPERTIES(properties, .cacheSize = (size_t)device->tile_count << 24);
	return ZE_RESULT_SUCCESS;
}

/* All limits are zero, which is how a device says that it has no images. */
ze_result_t zeDeviceGetImageProperties(ze_device_handle_t handle, ze_device_image_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	SET_PROPERTIES(properties, .maxImageDims1D = 0);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceCanAccessPeer(ze_device_handle_t handle, ze_device_handle_t peer_handle,
				  ze_bool_t *can_access)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	SIM_GET(device, peer, peer_handle);
	*can_access = device->model == peer->model;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t handle, ze_pci_ext_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	SET_PROPERTIES(properties, .address = {.bus = sim_pci_bus(device->tiles[0])},
		       .maxSpeed = {4, 16, 31500000000});
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetStatus(ze_device_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	return sim_engine_status();
}

/* Spends a random time up to the jitter setting, as a thread does that is held up between two clock reads. */
static uint64_t read_host_clock_late(uint64_t since)
{
	static uint64_t random_state = 1;
	uint64_t now = since;

	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	uint64_t delay = (random_state >> 33) % (uint64_t)(sim_settings.jitter_ns + 1);

	while (now < since + delay)
		now = sim_now();
	return since + delay;
}

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t handle, uint64_t *host_ns, uint64_t *ticks)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	SIM_TRY(sim_engine_status());
	uint64_t now = sim_now();

	*ticks = sim_tile_ticks(device->tiles[0], now, device->model->timestamp_bits);
	*host_ns = read_host_clock_late(now);
	return ZE_RESULT_SUCCESS;
}
