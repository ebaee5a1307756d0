/* Power, frequency, temperature, memory use and engine activity of a card or a tile, from sysman. */
#pragma once

#include "common/metrics/zet.h"

enum xt_sensor { XT_POWER, XT_FREQUENCY, XT_TEMPERATURE, XT_MEMORY_USED, XT_ACTIVITY, XT_SENSOR_COUNT };

enum { XT_MAX_PROBES = 8 };

extern const struct xt_sensor_name {
	const char *word, *unit;
} xt_sensor_names[XT_SENSOR_COUNT];

struct xt_sensor_list {
	size_t count;
	enum xt_sensor items[XT_SENSOR_COUNT];
};

/* Reads words and "all", in the order given. Returns as a setting's parser does. */
int xt_sensor_list_parse(struct xt_sensor_list *list, const char *text, char *fault, size_t fault_size);

/* A bit for each sensor. */
unsigned xt_sensor_list_mask(const struct xt_sensor_list *list);

/* One of sysman's power domains, memory modules and so on. */
struct xt_sensor_probe {
	void *handle;
	uint64_t capacity;      /* of memory */
	uint64_t counted, time; /* of a counter, as last read; `time` is 0 before that */
};

struct xt_sensors {
	struct xt_sensor_probe probes[XT_SENSOR_COUNT][XT_MAX_PROBES];
	size_t counts[XT_SENSOR_COUNT];
};

/* Finds those of the sensors in `mask` that a tile of the device's card has, or for -1 the whole card. A tile
 * never gets its card's. Follows the mode of sysman that the process has chosen, and else calls zesInit. */
ze_result_t xt_sensors_open(struct xt_sensors *sensors, const struct xt_device_info *device, int tile,
			    unsigned mask);

/* Gives NAN for what is not known. Power and activity are means since the last call, so the first has none.
 */
void xt_sensors_read(struct xt_sensors *sensors, double values[XT_SENSOR_COUNT]);

/* Whether the value is a mean since the last reading, and not that of a moment. */
static inline bool xt_sensor_is_rate(enum xt_sensor sensor)
{
	return sensor == XT_POWER || sensor == XT_ACTIVITY;
}

/* What to do if xt_sensors_open fails. */
#define XT_SYSMAN_FIX                                                                                        \
	"check that /sys shows the GPU, and update the loader and the driver, or with old ones set "         \
	"ZES_ENABLE_SYSMAN=1"
