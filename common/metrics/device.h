/* Comparing and naming the devices of one list. */
#pragma once

#include "common/devices.h"
#include "common/text.h"

/* Whether two devices have a tile in common. */
static inline bool xt_devices_overlap(const struct xt_device_info *a, const struct xt_device_info *b)
{
	return a->card == b->card && (a->tile < 0 || b->tile < 0 || a->tile == b->tile);
}

static inline bool xt_devices_are_one_model(const struct xt_device_info *a, const struct xt_device_info *b)
{
	return a->properties.deviceId == b->properties.deviceId;
}

/* Such as "GPU 3" or "GPU 1, tile 0". */
struct xt_device_name {
	char text[40];
};

static inline struct xt_device_name xt_device_name(const struct xt_device_info *device)
{
	struct xt_device_name name = {""};

	xt_append(name.text, sizeof name.text, "GPU %d", device->index);
	if (device->is_sub_device)
		xt_append(name.text, sizeof name.text, ", tile %d", device->tile);
	return name;
}
