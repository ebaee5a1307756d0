/* The sensors of one tile or card, as counter tracks. */
#include <math.h>
#include <stdlib.h>

#include "collector/core/settings.h"
#include "collector/level_zero/metrics/sampler.h"
#include "common/message.h"
#include "common/metrics/sensors.h"
#include "common/stamp.h"
#include "common/text.h"

/* A rate over less time than this is mostly the counter's own steps. */
enum { SHORTEST_SPAN = 10 * XT_MILLISECOND };

struct sensor_track {
	xt_ref name, gap_name;
	bool is_in_gap, has_values;
};

struct sensor_tap {
	struct xt_tap tap;
	struct xt_sensors sensors;
	xt_ref name;
	struct sensor_track tracks[XT_SENSOR_COUNT];
	int64_t last_stamp, last_ns;
};

static void record(const struct sensor_tap *tap, struct xt_buffer *buffer, xt_ref name, int64_t stamp,
		   double value)
{
	xt_record_counters(buffer, tap->tap.place, tap->name, stamp,
			   &(struct xt_metric_value){.name = name, .is_real = true, .real = value}, 1);
}

/* A track holds its value until the next. So a rate goes where its span began, and a second track shows where
 * a value is out of date. */
static void record_reading(struct sensor_tap *tap, struct xt_buffer *buffer, enum xt_sensor sensor,
			   int64_t now, double value)
{
	struct sensor_track *track = &tap->tracks[sensor];
	int64_t stamp = xt_sensor_is_rate(sensor) ? tap->last_stamp : now;
	bool is_missing = isnan(value);

	if (!stamp)
		return;
	if (is_missing != track->is_in_gap) {
		record(tap, buffer, track->gap_name, stamp, is_missing);
		xt_sensors_report(&tap->sensors, sensor, tap->tap.plan->device);
	}
	track->is_in_gap = is_missing;
	track->has_values |= !is_missing;
	if (!is_missing)
		record(tap, buffer, track->name, stamp, value);
}

/* Otherwise the last value would seem to hold throughout the pause. */
static void record_pause(struct sensor_tap *tap, struct xt_buffer *buffer, struct sensor_track *track)
{
	if (track->has_values && !track->is_in_gap) {
		record(tap, buffer, track->gap_name, tap->last_stamp, 1);
		track->is_in_gap = true;
	}
}

static bool read_sensors(struct xt_tap *base, struct xt_buffer *buffer, bool flush)
{
	struct sensor_tap *tap = (struct sensor_tap *)base;
	struct xt_stamp_pair now = xt_stamp_pair(CLOCK_MONOTONIC);
	double readings[XT_SENSOR_COUNT];

	if (flush && now.ns - tap->last_ns < SHORTEST_SPAN)
		return true;
	xt_sensors_read(&tap->sensors, readings);
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
		if (base->is_muted)
			record_pause(tap, buffer, &tap->tracks[sensor]);
		else if (tap->sensors.counts[sensor])
			record_reading(tap, buffer, sensor, now.stamp, readings[sensor]);
	tap->last_stamp = now.stamp;
	tap->last_ns = now.ns;
	return true;
}

static void name_tracks(struct sensor_tap *tap, bool is_card_of_tile)
{
	tap->name = xt_metric_name(is_card_of_tile ? "Card sensor" : "Sensor");
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++) {
		char name[64] = "", gap_name[64] = "";

		xt_append(name, sizeof name, "%s (%s)", xt_sensor_names[sensor].word,
			  xt_sensor_names[sensor].unit);
		xt_append(gap_name, sizeof gap_name, "%s missing", xt_sensor_names[sensor].word);
		tap->tracks[sensor] = (struct sensor_track){.name = xt_metric_name(name),
							    .gap_name = xt_metric_name(gap_name)};
	}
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
	for (int sensor = 0; sensor < XT_SENSOR_COUNT; sensor++)
		if (tap->sensors.troubles[sensor] != xt_power_is_per_card) /* the card has a track */
			xt_sensors_report(&tap->sensors, sensor, device);
	name_tracks(tap, is_card_of_tile);
	tap->tap = (struct xt_tap){.period = xt_settings.sensor_interval_ns, .read = read_sensors};
	return &tap->tap;
}
