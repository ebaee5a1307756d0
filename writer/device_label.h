/* How a listed device is named in a trace. */
#pragma once

#include <stdio.h>

#include "common/devices.h"
#include "writer/record.h"

static inline struct xt_device_label xt_device_label_of(const struct xt_device_info *info)
{
	struct xt_device_label label = {
		.index = info->index, .tile = info->tile, .is_sub_device = info->is_sub_device};

	snprintf(label.pci, sizeof label.pci, "%s", info->pci);
	snprintf(label.model, sizeof label.model, "%.255s", info->properties.name);
	memcpy(label.uuid, info->properties.uuid.id, sizeof label.uuid);
	return label;
}
