/* Power, frequency, temperature, memory use and engine activity of a card or a tile. */
#pragma once

#include "common/metrics/engines.h"
#include "common/metrics/sensor_names.h"

enum { XT_MAX_PROBES = 4 };

/* One of sysman's power domains, memory modules and so on, or a tile's engines. */
struct xt_sensor_probe {
	void *handle;
	uint64_t capacity; /* of memory */
	struct xt_rate energy;
	struct xt_engines engines;
};

struct xt_sensors {
	struct xt_sensor_probe probes[XT_SENSOR_COUNT][XT_MAX_PROBES];
	size_t counts[XT_SENSOR_COUNT];
	/* Why a sensor that was asked for has no probe, or else why its last reading failed. NULL if neither.
	 */
	const char *troubles[XT_SENSOR_COUNT];
};

/* The trouble of a tile whose power is measured only with its card's. */
extern const char xt_power_is_per_card[];

/* Follows the mode of sysman that the process has chosen, and else calls zesInit. The first zesInit resets
 * the loader's tables, and with them a profiler's zelEnableTracingLayer. So in someone else's process this
 * must come straight after the driver is initialised. */
ze_result_t xt_sensors_start(const struct xt_device_info *device);

/* Finds those of the sensors in `mask` that can be read on a tile of the device's card, or for -1 on the
 * whole card. A tile never gets its card's. Starts sysman if need be. For one thread at a time. */
ze_result_t xt_sensors_open(struct xt_sensors *sensors, const struct xt_device_info *device, int tile,
			    unsigned mask);

/* Gives NAN for what is not known. Power and activity are means since the last call, so the first has none.
 */
void xt_sensors_read(struct xt_sensors *sensors, double values[XT_SENSOR_COUNT]);

/* Warns of a sensor's trouble, if it has one: once for each model. */
void xt_sensors_report(const struct xt_sensors *sensors, enum xt_sensor sensor,
		       const struct xt_device_info *device);

/* Whether the value is a mean since the last reading, and not that of a moment. */
static inline bool xt_sensor_is_rate(enum xt_sensor sensor)
{
	return sensor == XT_POWER || sensor == XT_ACTIVITY;
}

/* What to do if xt_sensors_open fails. */
#define XT_SYSMAN_FIX                                                                                        \
	"check that /sys shows the GPU, and update the loader and the driver, or with old ones set "         \
	"ZES_ENABLE_SYSMAN=1"
