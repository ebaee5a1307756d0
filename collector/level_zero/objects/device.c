#include "collector/level_zero/objects/device.h"

#include <stdlib.h>

#include "collector/core/settings.h"
#include "collector/level_zero/objects/driver.h"
#include "common/process_state.h"
#include "writer/device_label.h"

static struct {
	pthread_mutex_t lock; /* guards the listing, and the setting up of devices */
	struct xt_devices listed;
} devices XT_PROCESS_STATE;

/* A forked child inherits the loader as its parent initialised it. */
static atomic_bool uses_init_drivers;
static const struct xt_device_ops *device_ops;

void xt_ze_devices_set_ops(const struct xt_device_ops *ops)
{
	device_ops = ops;
}

static void *lookup(const char *name)
{
	int function = xt_function_find(name);

	return function < 0 ? NULL : xt_driver_table[function];
}

static void list_devices(void)
{
	free(devices.listed.items);

	ze_result_t result = xt_devices_enumerate(&devices.listed, lookup, uses_init_drivers);

	if (result != ZE_RESULT_SUCCESS)
		xt_driver_complain(xt_function_find(devices.listed.last_call), result);
	else
		xt_devices_select(&devices.listed, &xt_settings.devices);
}

void xt_ze_devices_on_init(bool used_init_drivers)
{
	if (used_init_drivers)
		uses_init_drivers = true;
	pthread_mutex_lock(&devices.lock);
	if (xt_settings.devices.count && !devices.listed.count)
		list_devices();
	pthread_mutex_unlock(&devices.lock);
}

static const struct xt_device_info *find_listed(ze_device_handle_t handle)
{
	for (size_t i = 0; i < devices.listed.count; i++)
		if (devices.listed.items[i].handle == handle)
			return &devices.listed.items[i];
	return NULL;
}

static uint64_t find_copy_ordinals(ze_device_handle_t handle)
{
	ze_command_queue_group_properties_t groups[64];
	uint32_t count = 64;
	uint64_t ordinals = 0;

	for (uint32_t i = 0; i < count; i++)
		groups[i] = (ze_command_queue_group_properties_t){
			.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
	if (!XT_TRY(zeDeviceGetCommandQueueGroupProperties, handle, &count, groups))
		return 0;
	for (uint32_t i = 0; i < count && i < 64; i++)
		if (!(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
			ordinals |= UINT64_C(1) << i;
	return ordinals;
}

/* Integrated GPUs do, and cards from before the Max series, whose IP version is 12.60. */
static bool flushes_cache(ze_device_handle_t handle)
{
	enum { FIRST_MAX = 12 << 22 | 60 << 14 };
	ze_device_ip_version_ext_t ip = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT};
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &ip};

	return !XT_ZE(zeDeviceGetProperties)(handle, &properties) &&
	       (properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED ||
		(ip.ipVersion && ip.ipVersion < FIRST_MAX));
}

/* Bytes a second, or 0 if the driver does not say. */
static double memory_bandwidth(ze_device_handle_t handle)
{
	ze_device_memory_ext_properties_t more = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES};
	ze_device_memory_properties_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES,
						.pNext = &more};
	uint32_t count = 1;

	return !XT_ZE(zeDeviceGetMemoryProperties)(handle, &count, &memory) &&
			       more.bandwidthUnit == ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC
		       ? more.readBandwidth * 1e9
		       : 0;
}

/* A sub-device shares its card's description in the trace, so it gives the card's number of tiles. The
 * properties' slices may count cores that are disabled, which the extension's engines do not. */
static struct xt_gpu describe_gpu(const struct xt_device_info *info)
{
	ze_eu_count_ext_t engines = {.stype = ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
	ze_device_ip_version_ext_t ip = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT, .pNext = &engines};
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &ip};
	struct xt_gpu gpu = {.tiles = info->tiles};

	for (size_t i = 0; info->is_sub_device && i < devices.listed.count; i++)
		if (devices.listed.items[i].index == info->index && !devices.listed.items[i].is_sub_device)
			gpu.tiles = devices.listed.items[i].tiles;
	if (!XT_ZE(zeDeviceGetProperties)(info->handle, &properties)) {
		gpu.family = xt_family_of_ip_version(ip.ipVersion);
		gpu.engines = engines.numTotalEUs / info->tiles;
		gpu.engines_per_core = properties.numEUsPerSubslice;
		gpu.threads_per_engine = properties.numThreadsPerEU;
		gpu.clock_mhz = properties.coreClockRate;
	}
	xt_gpu_complete(&gpu, info->properties.name, memory_bandwidth(info->handle) / info->tiles);
	return gpu;
}

static bool read_clock(void *handle, uint64_t *host_ns, uint64_t *ticks)
{
	return XT_TRY(zeDeviceGetGlobalTimestamps, handle, host_ns, ticks);
}

void xt_ze_clock_init(struct xt_device_clock *clock, const struct xt_device_info *info)
{
	const ze_device_properties_t *properties = &info->properties;
	unsigned bits = properties->kernelTimestampValidBits;

	if (properties->timestampValidBits && properties->timestampValidBits < bits)
		bits = properties->timestampValidBits;
	xt_device_clock_init(clock, read_clock, info->handle, bits, properties->timerResolution);
}

/* A device that is merely there was not selected. */
static int32_t count_selected(void)
{
	const char *mask = getenv("ZE_AFFINITY_MASK");
	int32_t count = 0;

	if (!xt_settings.devices.count && !(mask && *mask))
		return 0;
	for (size_t i = 0; i < devices.listed.count; i++)
		count += devices.listed.items[i].selected && !devices.listed.items[i].is_sub_device;
	return count;
}

static struct xt_ze_device *set_up(const struct xt_device_info *info)
{
	struct xt_ze_device *device = aligned_alloc(_Alignof(struct xt_ze_device), sizeof *device);
	struct xt_device_label label = xt_device_label_of(info);

	if (!device)
		return NULL;
	label.gpu = describe_gpu(info);
	label.selected_count = count_selected();
	*device = (struct xt_ze_device){.base = {.ops = device_ops, .card = info->card},
					.info = *info,
					.copy_ordinals = find_copy_ordinals(info->handle),
					.flushes_cache = flushes_cache(info->handle),
					.launch_resets_event = label.gpu.family == XT_FAMILY_MAX ||
							       label.gpu.family == XT_FAMILY_BATTLEMAGE};
	xt_ze_clock_init(&device->base.clock, info);
	if (xt_device_add(&device->base, &label))
		return device;
	free(device);
	return NULL;
}

static struct xt_ze_device *find_in_use(ze_device_handle_t handle)
{
	struct xt_device *device = xt_devices_in_use();

	while (device &&
	       (device->ops != device_ops || ((struct xt_ze_device *)device)->info.handle != handle))
		device = device->next;
	return (struct xt_ze_device *)device;
}

/* Under COMBINED a program can reach a card that is not listed, through one of its tiles. It goes by the
 * first. */
static bool describe_card(ze_device_handle_t handle, struct xt_device_info *card)
{
	ze_device_handle_t tiles[XT_MAX_TILES];
	uint32_t count = XT_MAX_TILES;

	if (XT_ZE(zeDeviceGetSubDevices)(handle, &count, tiles) || !count || count > XT_MAX_TILES ||
	    !find_listed(tiles[0]))
		return false;
	*card = *find_listed(tiles[0]);
	card->handle = handle;
	card->tiles = count;
	card->tile = -1;
	for (uint32_t i = 1; i < count; i++)
		card->selected |= find_listed(tiles[i]) && find_listed(tiles[i])->selected;
	return true;
}

static bool describe(ze_device_handle_t handle, struct xt_device_info *info)
{
	enum { ATTEMPTS = 2 };

	for (int attempt = 0;
	     attempt < ATTEMPTS && !find_listed(handle) && !(attempt && devices.listed.count); attempt++)
		list_devices();
	if (!find_listed(handle))
		return describe_card(handle, info);
	*info = *find_listed(handle);
	return true;
}

static bool may_be_gpu(ze_device_handle_t handle)
{
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};

	return XT_ZE(zeDeviceGetProperties)(handle, &properties) || properties.type == ZE_DEVICE_TYPE_GPU;
}

struct xt_ze_device *xt_ze_device_get(ze_device_handle_t handle, bool *is_wanted)
{
	struct xt_device_info info;

	pthread_mutex_lock(&devices.lock);

	struct xt_ze_device *device = find_in_use(handle);
	bool is_described = !device && describe(handle, &info);

	*is_wanted = device || (is_described ? info.selected : may_be_gpu(handle));
	if (is_described && info.selected)
		device = set_up(&info);
	pthread_mutex_unlock(&devices.lock);
	return device;
}
