/* The sampler: a thread that reads streamers and sensors. It exists only if the settings ask for either. */
#pragma once

#include "collector/level_zero/metrics/counters.h"
#include "collector/level_zero/metrics/machine.h"
#include "collector/level_zero/objects/device.h"

/* The first member of whatever the sampler reads. It stays for good. */
struct xt_tap {
	struct xt_tap *next;
	const struct xt_plan *plan;
	struct xt_place place;
	int64_t period, due;
	bool is_closed;
	bool is_muted; /* tracing is paused, so what is read is not recorded */
	/* With `flush`, it holds nothing back. Returns false if it can never be read again. */
	bool (*read)(struct xt_tap *tap, struct xt_buffer *buffer, bool flush);
	void (*close)(struct xt_tap *tap); /* NULL if it does not use the counters */
};

/* These are under the machine's lock. */
void xt_sampler_add_device(const struct xt_ze_device *device, struct xt_plan *plan);

/* Closes the streamers of the devices that have been handed over. */
void xt_sampler_hand_over(void);

/* Each fills in the tap's period and functions. NULL, after a message, if the device has nothing to give. */
struct xt_tap *xt_streamer_open(struct xt_plan *plan);
/* With `is_card_of_tile`, the power of the whole card, which is more than that of its tiles. */
struct xt_tap *xt_sensor_tap_open(const struct xt_plan *plan, bool is_card_of_tile);
