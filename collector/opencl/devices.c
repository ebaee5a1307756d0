#include "collector/opencl/devices.h"

#include <stdlib.h>

#include "collector/core/settings.h"
#include "common/devices.h"
#include "common/message.h"
#include "common/metrics/request.h"
#include "common/process_state.h"
#include "common/stamp.h"
#include "writer/device_label.h"

enum { MOST_PLATFORMS = 64, MOST_DEVICES = 256 };

static struct {
	pthread_mutex_t lock;
	struct xt_devices listed;
	atomic_uint count;
} devices XT_PROCESS_STATE;

static bool is_intel_gpu(cl_device_id handle)
{
	cl_device_type type;
	cl_uint vendor;

	return XT_CL_ASK(clGetDeviceInfo, type, handle, CL_DEVICE_TYPE) && type & CL_DEVICE_TYPE_GPU &&
	       XT_CL_ASK(clGetDeviceInfo, vendor, handle, CL_DEVICE_VENDOR_ID) &&
	       vendor == XT_INTEL_VENDOR_ID;
}

/* The driver cuts a card up by NUMA domain only if it has tiles. */
static unsigned count_tiles(cl_device_id handle)
{
	cl_uint count;

	return XT_CL_ASK(clGetDeviceInfo, count, handle, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) && count ? count
												       : 1;
}

static void list_device(cl_platform_id platform, cl_device_id handle)
{
	struct xt_device_info device = {.driver = (void *)platform,
					.handle = (void *)handle,
					.tiles = count_tiles(handle),
					.selected = true,
					.properties.vendorId = XT_INTEL_VENDOR_ID};
	cl_device_pci_bus_info_khr pci;

	XT_CL_ASK(clGetDeviceInfo, device.properties.name, handle, CL_DEVICE_NAME);
	XT_CL_ASK(clGetDeviceInfo, device.properties.uuid.id, handle, CL_DEVICE_UUID_KHR);
	if (XT_CL_ASK(clGetDeviceInfo, pci, handle, CL_DEVICE_PCI_BUS_INFO_KHR))
		xt_pci_format(device.pci, &(ze_pci_address_ext_t){pci.pci_domain, pci.pci_bus, pci.pci_device,
								  pci.pci_function});

	int sub_devices = device.tiles > 1 ? (int)device.tiles : 0;

	if (!xt_devices_add(&devices.listed, &device, sub_devices))
		return;
	device.is_sub_device = true;
	device.tiles = 1;
	for (device.tile = 0; device.tile < sub_devices; device.tile++)
		xt_devices_add(&devices.listed, &device, false);
}

/* Intel's driver has a platform for each family of GPUs, all under one name. Asking any other for its devices
 * would start a driver that the program may never use. */
static void list_devices(cl_device_id known)
{
	cl_platform_id platforms[MOST_PLATFORMS] = {0}, own = NULL;
	char own_name[256] = "", name[sizeof own_name];

	XT_CL_ASK(clGetDeviceInfo, own, known, CL_DEVICE_PLATFORM);
	XT_CL_ASK(clGetPlatformInfo, own_name, own, CL_PLATFORM_NAME);
	XT_REAL(clGetPlatformIDs)(MOST_PLATFORMS - 1, platforms, NULL);
	for (cl_platform_id *platform = platforms; *platform; platform++) {
		cl_device_id handles[MOST_DEVICES] = {0};

		if (!XT_CL_ASK(clGetPlatformInfo, name, *platform, CL_PLATFORM_NAME) ||
		    strcmp(name, own_name) != 0)
			continue;
		XT_REAL(clGetDeviceIDs)(*platform, CL_DEVICE_TYPE_GPU, MOST_DEVICES - 1, handles, NULL);
		for (cl_device_id *handle = handles; *handle; handle++)
			if (is_intel_gpu(*handle))
				list_device(*platform, *handle);
	}
	xt_devices_select(&devices.listed, &xt_settings.devices);
}

/* A sub-device is listed under the handle of its card, and its UUID ends with its tile's number plus one. */
static bool describe(cl_device_id handle, struct xt_device_info *info)
{
	cl_device_id root = handle, parent;
	uint8_t uuid[CL_UUID_SIZE_KHR] = {0};

	while (XT_CL_ASK(clGetDeviceInfo, parent, root, CL_DEVICE_PARENT_DEVICE) && parent)
		root = parent;
	XT_CL_ASK(clGetDeviceInfo, uuid, handle, CL_DEVICE_UUID_KHR);
	if (!devices.listed.count)
		list_devices(root);

	const struct xt_device_info *found = NULL;

	for (size_t i = 0; i < devices.listed.count; i++) {
		const struct xt_device_info *item = &devices.listed.items[i];

		if ((void *)item->handle == root &&
		    (!item->is_sub_device || (handle != root && item->tile + 1 == uuid[sizeof uuid - 1])))
			found = item;
	}
	if (!found)
		return false;
	*info = *found;
	memcpy(info->properties.uuid.id, uuid, sizeof uuid);
	return true;
}

static bool read_clock(void *handle, uint64_t *host_ns, uint64_t *ticks)
{
	return XT_REAL(clGetDeviceAndHostTimer)(handle, ticks, host_ns) == CL_SUCCESS;
}

static void *extension(const struct xt_device_info *info, const char *name)
{
	return XT_REAL(clGetExtensionFunctionAddressForPlatform)((void *)info->driver, name);
}

static struct xt_cl_device *set_up(cl_device_id handle, const struct xt_device_info *info,
				   const struct xt_device_ops *ops)
{
	struct xt_cl_device *device = aligned_alloc(_Alignof(struct xt_cl_device), sizeof *device);
	struct xt_device_label label = xt_device_label_of(info);

	if (!device)
		return NULL;
	*device = (struct xt_cl_device){
		.base = {.ops = ops, .card = info->card},
		.handle = handle,
		.number = devices.count++,
		.lacks_metrics = xt_counting_of(&xt_settings) == XT_COUNT_PER_KERNEL,
		.describe_memory = extension(info, "clGetMemAllocInfoINTEL"),
		.suggest_block = extension(info, "clGetKernelSuggestedLocalWorkSizeKHR")
					 ?: extension(info, "clGetKernelSuggestedLocalWorkSizeINTEL")};
	if (device->lacks_metrics)
		xt_warn("kernels that run through OpenCL get no metrics of their own; --sample gives the "
			"same counters over time");
	xt_device_clock_init(&device->base.clock, read_clock, handle, 0, XT_SECOND);
	if (xt_device_add(&device->base, &label))
		return device;
	free(device);
	return NULL;
}

struct xt_cl_device *xt_cl_device_get(cl_device_id handle, const struct xt_device_ops *ops)
{
	struct xt_device_info info;

	if (!is_intel_gpu(handle))
		return NULL;
	pthread_mutex_lock(&devices.lock);

	struct xt_device *known = xt_devices_in_use();

	while (known && (known->ops != ops || ((struct xt_cl_device *)known)->handle != handle))
		known = known->next;

	struct xt_cl_device *device = (struct xt_cl_device *)known;

	if (!device && describe(handle, &info) && info.selected)
		device = set_up(handle, &info, ops);
	pthread_mutex_unlock(&devices.lock);
	return device;
}

unsigned xt_cl_device_count(void)
{
	return devices.count;
}
