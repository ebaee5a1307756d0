/* The sensors of one tile or card, as counter tracks. */
#include <math.h>
#include <stdlib.h>

#include "collector/metrics/sampler.h"
#include "collector/session.h"
#include "common/message.h"
#include "common/metrics/sensors.h"
#include "common/stamp.h"
#include "common/text.h"

/* A rate over less time than this is mostly the counter's own steps. */
enum { SHORTEST_SPAN = 10 * XT_MILLISECOND };

struct sensor_tap {
	struct xt_tap tap;
	struct xt_sensors sensors;
	xt_ref name, names[XT_SENSOR_COUNT];
	int64_t last_stamp, last_ns;
};

/* A track holds its value until the next, so a rate goes where its span began. */
static bool read_sensors(struct xt_tap *base, struct xt_buffer *buffer, bool flush)
{
	struct sensor_tap *tap = (struct sensor_tap *)base;
	struct xt_stamp_pair now = xt_stamp_pair(CLOCK_MONOTONIC);
	double readings[XT_SENSOR_COUNT];

	if (flush && now.ns - tap->last_ns < SHORTEST_SPAN)
		return true;
	xt_sensors_read(&tap->sensors, readings);
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++) {
		struct xt_metric_value value = {
			.name = tap->names[sensor], .is_real = true, .real = readings[sensor]};

		if (!isnan(value.real) && !base->is_muted)
			xt_record_counters(buffer, base->place, tap->name,
					   xt_sensor_is_rate(sensor) ? tap->last_stamp : now.stamp, &value,
					   1);
	}
	tap->last_stamp = now.stamp;
	tap->last_ns = now.ns;
	return true;
}

static void name_tracks(struct sensor_tap *tap, const struct xt_device_info *device, bool is_card_of_tile)
{
	char missing[128] = "";

	tap->name = xt_metric_name(is_card_of_tile ? "Card sensor" : "Sensor");
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++) {
		char name[64] = "";

		xt_append(name, sizeof name, "%s (%s)", xt_sensor_names[sensor].word,
			  xt_sensor_names[sensor].unit);
		tap->names[sensor] = xt_metric_name(name);
		if (xt_settings.sensors >> sensor & 1 && !tap->sensors.counts[sensor] && !is_card_of_tile)
			xt_append(missing, sizeof missing, "%s%s", *missing ? ", " : "",
				  xt_sensor_names[sensor].word);
	}
	if (*missing)
		xt_warn("sysman shows no %s for %s%s; some sensors need root", missing,
			device->tile < 0 ? "" : "a tile of ", device->properties.name);
}

struct xt_tap *xt_sensor_tap_open(const struct xt_plan *plan, bool is_card_of_tile)
{
	const struct xt_device_info *device = plan->device;
	struct sensor_tap *tap = calloc(1, sizeof *tap);
	ze_result_t result =
		!tap ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
		: is_card_of_tile
			? xt_sensors_open(&tap->sensors, device, -1, xt_settings.sensors & 1u << XT_POWER)
			: xt_sensors_open(&tap->sensors, device, device->tile, xt_settings.sensors);

	if (result != ZE_RESULT_SUCCESS) {
		xt_warn("no sensors: sysman is not available (%s); " XT_SYSMAN_FIX, xt_result_name(result));
		free(tap);
		return NULL;
	}
	name_tracks(tap, device, is_card_of_tile);
	tap->tap = (struct xt_tap){.period = xt_settings.sensor_interval_ns, .read = read_sensors};
	return &tap->tap;
}
