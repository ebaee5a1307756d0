#include "common/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A driver that claims more handles than this has no true count to give, and is asked to fill this many. */
#define MAX_HANDLES 65536
#define MAX_TILES_IN_UUID 4

struct enumeration {
	__typeof__(zeInitDrivers) *init_drivers; /* NULL unless the process initialised with it */
	__typeof__(zeDriverGet) *get_drivers;
	__typeof__(zeDeviceGet) *get_devices;
	__typeof__(zeDeviceGetSubDevices) *get_sub_devices;
	__typeof__(zeDeviceGetProperties) *get_properties;
	__typeof__(zeDevicePciGetPropertiesExt) *get_pci; /* may be NULL */
	struct xt_devices *devices;
};

enum handle_kind { DRIVERS, DEVICES, SUB_DEVICES };

static ze_result_t query_handles(const struct enumeration *state, enum handle_kind kind, void *parent,
				 uint32_t *count, void *handles)
{
	ze_init_driver_type_desc_t gpus = {.stype = ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
					   .flags = ZE_INIT_DRIVER_TYPE_FLAG_GPU};

	state->devices->last_call = kind == SUB_DEVICES   ? "zeDeviceGetSubDevices"
				    : kind == DEVICES     ? "zeDeviceGet"
				    : state->init_drivers ? "zeInitDrivers"
							  : "zeDriverGet";
	if (kind == SUB_DEVICES)
		return state->get_sub_devices(parent, count, handles);
	if (kind == DEVICES)
		return state->get_devices(parent, count, handles);
	return state->init_drivers ? state->init_drivers(count, handles, &gpus)
				   : state->get_drivers(count, handles);
}

/* Gives an array that ends with NULL. The caller frees it, also after a failure. */
static ze_result_t list_handles(const struct enumeration *state, enum handle_kind kind, void *parent,
				void ***handles)
{
	uint32_t count = 0;
	ze_result_t result = query_handles(state, kind, parent, &count, NULL);

	*handles = NULL;
	if (kind == SUB_DEVICES && result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE)
		count = 0;
	else if (result != ZE_RESULT_SUCCESS)
		return result;
	if (count > MAX_HANDLES)
		count = MAX_HANDLES;
	*handles = calloc(count + 1, sizeof(void *));
	if (!*handles)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	return count ? query_handles(state, kind, parent, &count, *handles) : ZE_RESULT_SUCCESS;
}

static ze_result_t read_properties(const struct enumeration *state, struct xt_device_info *device)
{
	state->devices->last_call = "zeDeviceGetProperties";
	/* This structure type asks for the timer's resolution in ticks per second. */
	device->properties = (ze_device_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};

	ze_result_t result = state->get_properties(device->handle, &device->properties);

	device->properties.name[sizeof(device->properties.name) - 1] = '\0';
	return result;
}

static void read_pci_address(const struct enumeration *state, struct xt_device_info *device)
{
	ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};

	if (!state->get_pci || state->get_pci(device->handle, &pci) != ZE_RESULT_SUCCESS)
		return;
	if (!xt_pci_format(device->pci, &pci.address))
		device->pci[0] = '\0';
}

bool xt_pci_format(char text[XT_PCI_SIZE], const ze_pci_address_ext_t *address)
{
	return snprintf(text, XT_PCI_SIZE, "%04x:%02x:%02x.%x", address->domain, address->bus,
			address->device, address->function) < XT_PCI_SIZE;
}

/* The tile that a device without sub-devices says it is, or -1. Under FLAT a tile lacks the sub-device flag,
 * and the only tile that ZE_AFFINITY_MASK leaves of a card has sub-device id 0 whichever it is. Intel's
 * driver still ends the UUID with the tile's number plus one. */
static int tile_number(const ze_device_properties_t *properties)
{
	int uuid_end = properties->uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 1];

	if ((properties->flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE) || properties->subdeviceId > 0)
		return (int)properties->subdeviceId;
	return properties->vendorId == XT_INTEL_VENDOR_ID && uuid_end <= MAX_TILES_IN_UUID ? uuid_end - 1
											   : -1;
}

/* An earlier tile of the same card, or NULL. Without PCI addresses, a card's tiles are taken to come in a
 * row. */
static struct xt_device_info *find_sibling(const struct xt_devices *devices,
					   const struct xt_device_info *device)
{
	for (size_t i = devices->count; i-- > 0;) {
		struct xt_device_info *earlier = &devices->items[i];
		int earlier_tile = earlier->tile < 0 ? 0 : earlier->tile;

		if (earlier->driver != device->driver || earlier->is_sub_device || earlier->tiles > 1)
			continue;
		if (!device->pci[0])
			return earlier->index == device->index - 1 && earlier_tile < device->tile ? earlier
												  : NULL;
		if (strcmp(earlier->pci, device->pci) == 0 && earlier->tile != device->tile)
			return earlier;
	}
	return NULL;
}

static void place_on_card(struct xt_devices *devices, struct xt_device_info *device, bool has_sub_devices)
{
	device->tile = has_sub_devices ? -1 : tile_number(&device->properties);

	struct xt_device_info *sibling = device->tile < 0 ? NULL : find_sibling(devices, device);

	device->card = sibling ? sibling->card : devices->cards++;
	/* A tile 0 that nothing marked as one shows by having a sibling. */
	if (sibling && sibling->tile < 0)
		sibling->tile = 0;
}

/* The child of a fork is shown its parent's dead driver beside its own, with the same devices. */
static const struct xt_device_info *find_double(const struct xt_devices *devices,
						const struct xt_device_info *device)
{
	for (const struct xt_device_info *other = devices->items; other != devices->items + devices->count;
	     other++)
		if (other->driver != device->driver && device->pci[0] && !strcmp(other->pci, device->pci) &&
		    !memcmp(&other->properties.uuid, &device->properties.uuid,
			    sizeof device->properties.uuid))
			return other;
	return NULL;
}

static void number_device(struct xt_devices *devices, struct xt_device_info *device, bool has_sub_devices)
{
	const struct xt_device_info *same = find_double(devices, device);

	device->index = same ? same->index : devices->indices++;
	if (same) {
		device->card = same->card;
		device->tile = same->tile;
	} else {
		place_on_card(devices, device, has_sub_devices);
	}
}

bool xt_devices_add(struct xt_devices *devices, struct xt_device_info *device, bool has_sub_devices)
{
	struct xt_device_info *items = reallocarray(devices->items, devices->count + 1, sizeof(*items));

	if (!items)
		return false;
	devices->items = items;
	if (!device->is_sub_device)
		number_device(devices, device, has_sub_devices);
	items[devices->count++] = *device;
	return true;
}

static ze_result_t append(struct xt_devices *devices, struct xt_device_info *device, bool has_sub_devices)
{
	return xt_devices_add(devices, device, has_sub_devices) ? ZE_RESULT_SUCCESS
								: ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

static ze_result_t add_sub_device(struct enumeration *state, const struct xt_device_info *parent,
				  ze_device_handle_t handle)
{
	struct xt_device_info tile = *parent;

	tile.handle = handle;
	tile.tiles = 1;
	tile.is_sub_device = true;

	ze_result_t result = read_properties(state, &tile);

	tile.tile = (int)tile.properties.subdeviceId;
	return result ?: append(state->devices, &tile, false);
}

static ze_result_t add_device(struct enumeration *state, ze_driver_handle_t driver, ze_device_handle_t handle)
{
	struct xt_device_info device = {.driver = driver, .handle = handle, .selected = true};
	ze_result_t result = read_properties(state, &device);
	void **sub_devices;
	unsigned count = 0;

	if (result != ZE_RESULT_SUCCESS || device.properties.type != ZE_DEVICE_TYPE_GPU)
		return result;
	result = list_handles(state, SUB_DEVICES, handle, &sub_devices);
	if (result == ZE_RESULT_SUCCESS) {
		while (sub_devices[count])
			count++;
		device.tiles = count ?: 1;
		read_pci_address(state, &device);
		result = append(state->devices, &device, count > 0);
	}
	for (unsigned i = 0; result == ZE_RESULT_SUCCESS && i < count; i++)
		result = add_sub_device(state, &device, sub_devices[i]);
	free(sub_devices);
	return result;
}

static ze_result_t add_driver(struct enumeration *state, ze_driver_handle_t driver)
{
	void **handles;
	ze_result_t result = list_handles(state, DEVICES, driver, &handles);

	for (size_t i = 0; result == ZE_RESULT_SUCCESS && handles[i]; i++)
		result = add_device(state, driver, handles[i]);
	free(handles);
	return result;
}

ze_result_t xt_devices_enumerate(struct xt_devices *devices, xt_ze_lookup_fn *lookup, bool use_init_drivers)
{
	struct enumeration state = {
		.init_drivers = use_init_drivers ? lookup("zeInitDrivers") : NULL,
		.get_drivers = lookup("zeDriverGet"),
		.get_devices = lookup("zeDeviceGet"),
		.get_sub_devices = lookup("zeDeviceGetSubDevices"),
		.get_properties = lookup("zeDeviceGetProperties"),
		.get_pci = lookup("zeDevicePciGetPropertiesExt"),
		.devices = devices,
	};
	void **drivers;

	*devices = (struct xt_devices){.last_call = "zeDriverGet"};
	if (!state.get_drivers || !state.get_devices || !state.get_sub_devices || !state.get_properties)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;

	ze_result_t result = list_handles(&state, DRIVERS, NULL, &drivers);

	for (size_t i = 0; result == ZE_RESULT_SUCCESS && drivers[i]; i++)
		result = add_driver(&state, drivers[i]);
	free(drivers);
	if (result != ZE_RESULT_SUCCESS) {
		free(devices->items);
		*devices = (struct xt_devices){.last_call = devices->last_call};
	}
	return result;
}
