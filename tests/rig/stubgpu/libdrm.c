/* libdrm's list of devices, where Intel's metrics libraries look for a card. */
#include "stubgpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RENDER_NODE = 2 };

/* drmDevice for a PCI card, and then what it points to. */
struct device {
	char **nodes;
	int available_nodes, bus_type;
	void *bus_info, *device_info;
	char *node_paths[3], path[64];
	struct {
		uint16_t domain;
		uint8_t bus, device, function;
	} address;
	struct {
		uint16_t vendor, device, subvendor, subdevice;
		uint8_t revision;
	} identity;
};

int drmGetDevices(struct device **devices, int room)
{
	int count = (int)card_count();
	for (int card = 0; devices && card < count && card < room; card++) {
		struct device *d = devices[card] = malloc(sizeof *d);
		*d = (struct device){d->node_paths,
				     1 << RENDER_NODE,
				     0,
				     &d->address,
				     &d->identity,
				     {[RENDER_NODE] = d->path},
				     .address.bus = FIRST_BUS + card,
				     .identity = {.vendor = 0x8086, .device = model->device_id}};
		snprintf(d->path, sizeof d->path, NODES "/" NODE_NAME, FIRST_BUS + card);
	}
	return count;
}

void drmFreeDevices(struct device **devices, int count)
{
	while (count--)
		free(devices[count]);
}

char *drmGetDeviceNameFromFd2(int fd)
{
	return fd < 0 ? NULL : strdup("/dev/dri/card0");
}
