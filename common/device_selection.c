/* How users name devices: the items of XPUTRACE_DEVICES. */
#include "common/devices.h"

#include <errno.h>
#include <string.h>

#include "common/message.h"
#include "common/text.h"

#define NO_SUCH_DEVICE "matches no device"

/* Whether the whole item is numbers with exactly these separators between them. */
static bool scan_item(const char *item, int base, const char *separators, int *numbers)
{
	for (;; item++, separators++) {
		if (!xt_scan_number(&item, base, numbers++) || *item != *separators)
			return false;
		if (!*separators)
			return true;
	}
}

/* Each select_ function returns NULL, or what is wrong with the item, in which case it has selected nothing.
 */

static const char *select_range(struct xt_devices *devices, int first, int last)
{
	if (first > last)
		return "runs backwards";
	if (!devices->count || last > devices->items[devices->count - 1].index)
		return "is out of range";
	for (size_t i = 0; i < devices->count; i++)
		devices->items[i].selected |=
			devices->items[i].index >= first && devices->items[i].index <= last;
	return NULL;
}

static const char *select_tile(struct xt_devices *devices, int card, int tile)
{
	struct xt_device_info *whole_card = NULL;
	bool has_tiles = false;
	bool found = false;

	for (size_t i = 0; i < devices->count; i++) {
		struct xt_device_info *device = &devices->items[i];

		if (device->card != card)
			continue;
		if (device->tile < 0)
			whole_card = device;
		else
			has_tiles = true;
		if (device->tile == tile)
			device->selected = found = true;
	}
	/* A card without tiles is its own tile 0. */
	if (whole_card && (found || (!has_tiles && tile == 0)))
		whole_card->selected = found = true;
	return found ? NULL : NO_SUCH_DEVICE;
}

static const char *without_domain(const char *pci)
{
	return pci + strcspn(pci, ":");
}

static const char *select_pci(struct xt_devices *devices, const int numbers[4], bool has_domain)
{
	ze_pci_address_ext_t address = {numbers[0], numbers[1], numbers[2], numbers[3]};
	const char *match = NULL;
	char wanted[XT_PCI_SIZE];

	if (!xt_pci_format(wanted, &address))
		return NO_SUCH_DEVICE;
	for (size_t i = 0; i < devices->count; i++) {
		const char *pci = devices->items[i].pci;

		if ((has_domain ? strcmp(pci, wanted)
				: strcmp(without_domain(pci), without_domain(wanted))) != 0)
			continue;
		if (match && strcmp(match, pci) != 0)
			return "fits several cards and needs its PCI domain";
		match = pci;
	}
	if (!match)
		return NO_SUCH_DEVICE;
	for (size_t i = 0; i < devices->count; i++)
		devices->items[i].selected |= strcmp(devices->items[i].pci, match) == 0;
	return NULL;
}

static const char *select_item(struct xt_devices *devices, const char *item)
{
	int numbers[4];

	if (scan_item(item, 10, "", numbers))
		return select_range(devices, numbers[0], numbers[0]);
	if (scan_item(item, 10, "-", numbers))
		return select_range(devices, numbers[0], numbers[1]);
	if (scan_item(item, 10, ".", numbers))
		return select_tile(devices, numbers[0], numbers[1]);
	if (scan_item(item, 16, "::.", numbers))
		return select_pci(devices, numbers, true);
	numbers[0] = 0;
	if (scan_item(item, 16, ":.", numbers + 1))
		return select_pci(devices, numbers, false);
	if (xt_equal_ignoring_case(item, "auto"))
		return "must stand alone";
	return "is not a valid index, range, tile or PCI address";
}

void xt_device_format_tiles(const struct xt_devices *devices, const struct xt_device_info *device, char *text,
			    size_t size)
{
	const struct xt_device_info *end = devices->items + devices->count;

	text[0] = '\0';
	for (const struct xt_device_info *part = device; part < end && part->index == device->index; part++)
		if (part->tile >= 0)
			xt_append(text, size, "%s%d.%d", *text ? "," : "", part->card, part->tile);
}

static void describe_devices(const struct xt_devices *devices, char *text, size_t size)
{
	xt_append(text, size, "%s", devices->count ? "the devices are" : "there are no devices");
	for (size_t i = 0; i < devices->count; i++) {
		const struct xt_device_info *device = &devices->items[i];
		char tiles[64];

		if (device->is_sub_device)
			continue;
		xt_device_format_tiles(devices, device, tiles, sizeof(tiles));
		xt_append(text, size, "%s %d (%s", i ? "," : "", device->index,
			  device->pci[0] ? device->pci : device->properties.name);
		if (*tiles)
			xt_append(text, size, " %s %s", device->tiles > 1 ? "tiles" : "tile", tiles);
		xt_append(text, size, ")");
	}
}

static void select_all(struct xt_devices *devices, bool selected)
{
	for (size_t i = 0; i < devices->count; i++)
		devices->items[i].selected = selected;
}

int xt_devices_select(struct xt_devices *devices, const struct xt_words *items)
{
	/* Its own bound, so that many bad items cannot crowd the devices out of the message. */
	char faults[XT_MESSAGE_SIZE / 4] = "";
	char listing[XT_MESSAGE_SIZE] = "";
	size_t bad_items = 0;

	select_all(devices, false);
	for (size_t i = 0; i < items->count; i++) {
		const char *fault = select_item(devices, items->items[i]);

		if (fault)
			xt_append(faults, sizeof(faults), "%s\"%.60s\" %s", bad_items++ ? ", " : "",
				  items->items[i], fault);
	}
	if (bad_items == items->count)
		select_all(devices, true);
	if (!bad_items)
		return 0;
	describe_devices(devices, listing, sizeof(listing));
	xt_warn("XPUTRACE_DEVICES (--devices): %s; %s", faults, listing);
	return -EINVAL;
}
