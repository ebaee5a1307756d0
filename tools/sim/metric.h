/* Metrics. A report is what one tile counted over an interval, whoever asked for it; a group turns reports
 * into values. metric_catalog.c defines the groups, metric_group.c serves and activates them, and
 * metric_query.c makes reports. Another source of reports, such as a streamer, needs only sim_raw_data_pack.
 */
#pragma once

#include <level_zero/zet_api.h>

#include "machine.h"

struct sim_report {
	uint32_t magic;
	uint32_t tile_number;
	uint64_t begin_ns; /* on the metric clock */
	uint64_t elapsed_ns;
	struct sim_counters counted;
};

struct sim_metric_type {
	const char *name, *description, *units;
	zet_metric_type_t type;
	uint64_t (*count)(const struct sim_report *report); /* exactly one of these two is set */
	float (*ratio)(const struct sim_report *report);
};

struct sim_group_type {
	const char *name, *description;
	zet_metric_group_sampling_type_flags_t sampling;
	uint32_t domain;
	const struct sim_metric_type *const *metrics; /* ends with NULL */
};

extern const struct sim_group_type sim_group_types[];
extern const uint32_t sim_group_type_count;

struct sim_metric_group {
	struct sim_object object;
	const struct sim_group_type *type;
	struct sim_device *device;
	struct sim_metric **metrics;
	uint32_t metric_count;
};

/* The metric clock ticks this many times for each tick of the device clock. */
#define SIM_METRIC_CLOCK_RATIO 2
uint64_t sim_metric_ticks(const struct sim_tile *tile, uint64_t host_ns);

bool sim_metric_group_is_active(const struct sim_metric_group *group, const struct sim_tile *tile);

/* The raw data of a device with one report for each of its tiles: its size, and its bytes. */
size_t sim_raw_data_size(const struct sim_device *device);
void sim_raw_data_pack(const struct sim_device *device, const struct sim_report *reports, uint8_t *raw);

/* The device reaches a query's Begin or End. A query that was destroyed meanwhile is reported. */
void sim_query_begin(struct sim_ref ref, uint64_t time);
void sim_query_end(struct sim_ref ref, uint64_t time);
