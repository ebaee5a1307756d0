/* The collector's state for each device that the program uses. */
#pragma once

#include <pthread.h>

#include "collector/core/device_clock.h"
#include "collector/core/overlaps.h"
#include "collector/core/submitters.h"
#include "common/devices.h"
#include "writer/region.h"

struct xt_device {
	struct xt_device *next; /* a device stays in the list for good */
	struct xt_device_info info;
	uint64_t copy_ordinals; /* a bit for each queue group that cannot run kernels */
	bool flushes_cache;     /* for each signal with the host's scope */
	xt_ref label_ref;
	struct xt_device_label *label;

	/* Held to read or settle this device's commands, and to release its timers. Only calls that do not
	 * wait for the device are made under it. No thread holds two of these. */
	_Alignas(64) pthread_mutex_t lock;
	struct xt_recording *retired; /* under the lock: recordings that wait for their last run to end */

	_Alignas(64) _Atomic(struct xt_command *)
		incoming;             /* the newest command that the harvester has not taken */
	atomic_bool is_reading_cheap; /* for the harvester; see recent.h */

	_Alignas(64) struct xt_submitters submitters;

	/* The harvester's own, once the device is in the list. */
	_Alignas(64) struct xt_stream *busy_streams;
	bool has_rate;
	int64_t reading_ns; /* of one command, lately */
	struct xt_device_clock clock;
	struct xt_past_work past;
};

/* Says how the program has initialised Level Zero, and checks XPUTRACE_DEVICES against the machine. */
void xt_devices_on_init(bool used_init_drivers);

/* Sets the device up on first use. NULL for one that is not a selected GPU, and also, with *is_wanted set,
 * for one that cannot be set up. */
struct xt_device *xt_device_get(ze_device_handle_t handle, bool *is_wanted);

/* The head of the list of devices in use. */
struct xt_device *xt_devices_in_use(void);
unsigned xt_devices_in_use_count(void);

static inline bool xt_device_is_copy_engine(const struct xt_device *device, uint32_t ordinal)
{
	return ordinal < 64 && device->copy_ordinals >> ordinal & 1;
}
