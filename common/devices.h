/* The machine's GPUs under the indices that users name them by. The library and the command share this. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

#include "common/settings.h"

#define XT_PCI_SIZE 20
#define XT_INTEL_VENDOR_ID 0x8086

struct xt_device_info {
	ze_driver_handle_t driver;
	ze_device_handle_t handle;
	int index;          /* a sub-device has its parent's */
	int card;           /* counts distinct cards in index order */
	int tile;           /* -1 for a whole card */
	unsigned tiles;     /* sub-devices that work on this handle spreads over; 1 if it does not spread */
	bool is_sub_device; /* reached through zeDeviceGetSubDevices, not listed by zeDeviceGet */
	bool selected;
	char pci[XT_PCI_SIZE];             /* "0000:18:00.0", or empty if the driver does not say */
	ze_device_properties_t properties; /* timerResolution is in ticks per second */
};

/* Each listed device is followed by its sub-devices. */
struct xt_devices {
	struct xt_device_info *items;
	size_t count;
	int indices, cards;    /* how many there are of each */
	const char *last_call; /* the one to blame for a failure */
};

/* Gives the loader's function of this name, or NULL. */
typedef void *xt_ze_lookup_fn(const char *name);

/* Lists the GPUs of an initialised loader, all selected. It asks for the drivers in the way that the process
 * initialised them: with zeInitDrivers or with zeDriverGet. The caller frees devices->items.
 * If a query fails, so does this, and the list is empty. */
ze_result_t xt_devices_enumerate(struct xt_devices *devices, xt_ze_lookup_fn *lookup, bool use_init_drivers);

/* For another API's list. Gives a device its index, card and tile, unless it is a sub-device, and appends it.
 * Returns false without memory. */
bool xt_devices_add(struct xt_devices *devices, struct xt_device_info *device, bool has_sub_devices);

/* Selects the devices that the XPUTRACE_DEVICES items name: an index or a PCI address takes in the
 * sub-devices, and a tile takes in a card whose work spreads over it. Bad items get one xt_warn that names
 * them and lists the devices; the good ones still apply, and without any good one all devices stay selected.
 * Returns 0 or -EINVAL. A tile is CARD.TILE in every device hierarchy. A PCI address may lack its domain if
 * only one card fits. */
int xt_devices_select(struct xt_devices *devices, const struct xt_words *items);

/* Writes an address as struct xt_device_info holds it. Returns false if it is too long to be one. */
bool xt_pci_format(char text[XT_PCI_SIZE], const ze_pci_address_ext_t *address);

/* Writes the tiles that a listed device stands for as XPUTRACE_DEVICES names them, such as "1.0" or
 * "1.0,1.1". The text is empty for a card without tiles. */
void xt_device_format_tiles(const struct xt_devices *devices, const struct xt_device_info *device, char *text,
			    size_t size);
