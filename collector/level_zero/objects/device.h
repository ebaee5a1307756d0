/* The Level Zero devices that the program uses. */
#pragma once

#include "collector/core/device.h"
#include "common/devices.h"

struct xt_ze_device {
	struct xt_device base; /* whose lock is also held to release the device's timers */
	struct xt_device_info info;
	uint64_t copy_ordinals;       /* a bit for each queue group that cannot run kernels */
	bool flushes_cache;           /* for each signal with the host's scope */
	bool launch_resets_event;     /* on an in-order immediate list, unless the launch is indirect */
	struct xt_recording *retired; /* under the lock: recordings that wait for their last run to end */
};

/* Comes before any device is set up. */
void xt_ze_devices_set_ops(const struct xt_device_ops *ops);

/* Says how the program has initialised Level Zero, and checks XPUTRACE_DEVICES against the machine. */
void xt_ze_devices_on_init(bool used_init_drivers);

/* Sets the device up on first use. NULL for one that is not a selected GPU, and also, with *is_wanted set,
 * for one that cannot be set up. */
struct xt_ze_device *xt_ze_device_get(ze_device_handle_t handle, bool *is_wanted);

void xt_ze_clock_init(struct xt_device_clock *clock, const struct xt_device_info *info);

static inline bool xt_ze_device_is_copy_engine(const struct xt_ze_device *device, uint32_t ordinal)
{
	return ordinal < 64 && device->copy_ordinals >> ordinal & 1;
}
