/* Listing and activating metric groups, and calculating their values from raw data. */
#include <stdio.h>
#include <string.h>

#include "faults.h"
#include "metric.h"

#define REPORT_MAGIC 0x78737270
#define HEADER_MAGIC 0x78736d74

struct sim_metric {
	struct sim_object object;
	const struct sim_metric_type *type;
};

/* Leads the raw data of a device with several tiles. Each tile's reports follow, one tile after another. */
struct raw_header {
	uint32_t magic;
	uint32_t report_counts[SIM_MAX_TILES];
};

/* Raw data taken apart. */
struct report_sets {
	uint32_t count;
	uint32_t report_counts[SIM_MAX_TILES];
	uint32_t total_reports;
	const uint8_t *reports;
};

static struct sim_metric_group *create_group(struct sim_device *device, const struct sim_group_type *type)
{
	struct sim_metric_group *group = SIM_NEW(metric_group, NULL);

	group->type = type;
	group->device = device;
	while (type->metrics[group->metric_count])
		group->metric_count++;
	group->metrics = sim_alloc(group->metric_count * sizeof(*group->metrics));
	for (uint32_t i = 0; i < group->metric_count; i++) {
		group->metrics[i] = SIM_NEW(metric, NULL);
		group->metrics[i]->type = type->metrics[i];
	}
	return group;
}

ze_result_t zetDeviceEnableMetricsExp(zet_device_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (sim_fault_metrics_missing())
		return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
	sim_machine.metrics_enabled = true;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupGet(zet_device_handle_t handle, uint32_t *count, zet_metric_group_handle_t *groups)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (!sim_machine.metrics_enabled) {
		*count = 0;
		return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
	}
	if (!device->metric_groups) {
		device->metric_groups = sim_alloc(sim_group_type_count * sizeof(*device->metric_groups));
		for (uint32_t i = 0; i < sim_group_type_count; i++)
			device->metric_groups[i] = create_group(device, &sim_group_types[i]);
	}
	return sim_enumerate(count, groups, device->metric_groups, sim_group_type_count);
}

ze_result_t zetMetricGroupGetProperties(zet_metric_group_handle_t handle,
					zet_metric_group_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	zet_metric_global_timestamps_resolution_exp_t *clock =
		sim_chain_find(properties->pNext, ZET_STRUCTURE_TYPE_METRIC_GLOBAL_TIMESTAMPS_RESOLUTION_EXP);

	snprintf(properties->name, sizeof(properties->name), "%s", group->type->name);
	snprintf(properties->description, sizeof(properties->description), "%s (simulated)",
		 group->type->description);
	properties->samplingType = group->type->sampling;
	properties->domain = group->type->domain;
	properties->metricCount = group->metric_count;
	if (clock) {
		clock->timerResolution = SIM_METRIC_CLOCK_RATIO * group->device->model->ticks_per_second;
		clock->timestampValidBits = group->device->model->metric_timestamp_bits;
	}
	return ZE_RESULT_SUCCESS;
}

uint64_t sim_metric_ticks(const struct sim_tile *tile, uint64_t host_ns)
{
	uint64_t ticks = SIM_METRIC_CLOCK_RATIO * sim_tile_ticks(tile, host_ns, 64);

	return ticks & ((1ull << tile->model->metric_timestamp_bits) - 1);
}

ze_result_t zetMetricGroupGetGlobalTimestampsExp(zet_metric_group_handle_t handle, ze_bool_t with_host,
						 uint64_t *global, uint64_t *metric)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	const struct sim_tile *tile = group->device->tiles[0];
	uint64_t now = sim_now();

	*global = with_host ? now : sim_tile_ticks(tile, now, tile->model->timestamp_bits);
	*metric = sim_metric_ticks(tile, now);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGet(zet_metric_group_handle_t handle, uint32_t *count, zet_metric_handle_t *metrics)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	return sim_enumerate(count, metrics, group->metrics, group->metric_count);
}

ze_result_t zetMetricGetProperties(zet_metric_handle_t handle, zet_metric_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(metric, metric, handle);
	snprintf(properties->name, sizeof(properties->name), "%s", metric->type->name);
	snprintf(properties->description, sizeof(properties->description), "%s (simulated)",
		 metric->type->description);
	snprintf(properties->component, sizeof(properties->component), "GPU");
	snprintf(properties->resultUnits, sizeof(properties->resultUnits), "%s", metric->type->units);
	properties->tierNumber = 1;
	properties->metricType = metric->type->type;
	properties->resultType = metric->type->count ? ZET_VALUE_TYPE_UINT64 : ZET_VALUE_TYPE_FLOAT32;
	return ZE_RESULT_SUCCESS;
}

static uint32_t bit_of(const struct sim_group_type *type)
{
	return 1u << (type - sim_group_types);
}

bool sim_metric_group_is_active(const struct sim_metric_group *group, const struct sim_tile *tile)
{
	return tile->active_metric_groups & bit_of(group->type);
}

/* Replaces the device's whole set, whichever context activated it. Of two groups in a domain the last one
 * stays. */
ze_result_t zetContextActivateMetricGroups(zet_context_handle_t context_handle,
					   zet_device_handle_t device_handle, uint32_t count,
					   zet_metric_group_handle_t *groups)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	uint32_t active = 0;

	for (uint32_t i = 0; i < count && groups; i++) {
		SIM_GET(metric_group, group, groups[i]);
		if (group->device != device)
			return sim_misuse("metric group %p belongs to another device", (void *)group);
		for (uint32_t rival = 0; rival < sim_group_type_count; rival++) {
			if (sim_group_types[rival].domain == group->type->domain)
				active &= ~bit_of(&sim_group_types[rival]);
		}
		active |= bit_of(group->type);
	}
	for (uint32_t i = 0; i < device->tile_count; i++)
		device->tiles[i]->active_metric_groups = active;
	return ZE_RESULT_SUCCESS;
}

size_t sim_raw_data_size(const struct sim_device *device)
{
	return (device->tile_count > 1 ? sizeof(struct raw_header) : 0) +
	       device->tile_count * sizeof(struct sim_report);
}

void sim_raw_data_pack(const struct sim_device *device, const struct sim_report *reports, uint8_t *raw)
{
	struct raw_header header = {.magic = HEADER_MAGIC};
	uint8_t *next = raw + (device->tile_count > 1 ? sizeof(header) : 0);

	for (uint32_t i = 0; i < device->tile_count; i++, next += sizeof(*reports)) {
		struct sim_report report = reports[i];

		report.magic = REPORT_MAGIC;
		memcpy(next, &report, sizeof(report));
		header.report_counts[i] = 1;
	}
	if (device->tile_count > 1)
		memcpy(raw, &header, sizeof(header));
}

static ze_result_t unpack(const uint8_t *raw, size_t size, struct report_sets *sets)
{
	struct raw_header header = {0};

	if (size == 0 || !raw)
		return ZE_RESULT_NOT_READY;
	memcpy(&header, raw, size < sizeof(header) ? 0 : sizeof(header));
	size_t skipped = header.magic == HEADER_MAGIC ? sizeof(header) : 0;
	uint64_t listed = 0;

	*sets = (struct report_sets){.count = skipped ? SIM_MAX_TILES : 1, .reports = raw + skipped};
	sets->total_reports = (uint32_t)((size - skipped) / sizeof(struct sim_report));
	for (uint32_t i = 0; i < sets->count; i++) {
		sets->report_counts[i] = skipped ? header.report_counts[i] : sets->total_reports;
		listed += sets->report_counts[i];
	}
	if (listed == 0 || listed * sizeof(struct sim_report) != size - skipped)
		return ZE_RESULT_ERROR_INVALID_SIZE;
	return ZE_RESULT_SUCCESS;
}

/* Calculates as many whole reports as fit in *value_count, and corrects it and the sets' counts to what was
 * done. */
static ze_result_t calculate(const struct sim_metric_group *group, struct report_sets *sets,
			     uint32_t *value_count, zet_typed_value_t *values)
{
	uint32_t room = *value_count / group->metric_count;
	const uint8_t *next = sets->reports;
	zet_typed_value_t *value = values;

	for (uint32_t set = 0; set < sets->count; set++) {
		if (sets->report_counts[set] > room)
			sets->report_counts[set] = room;
		room -= sets->report_counts[set];
		for (uint32_t i = 0; i < sets->report_counts[set]; i++, next += sizeof(struct sim_report)) {
			struct sim_report report;

			memcpy(&report, next, sizeof(report));
			if (report.magic != REPORT_MAGIC)
				return ZE_RESULT_ERROR_UNKNOWN;
			for (const struct sim_metric_type *const *type = group->type->metrics; *type;
			     type++) {
				if ((*type)->count)
					*value++ = (zet_typed_value_t){ZET_VALUE_TYPE_UINT64,
								       {.ui64 = (*type)->count(&report)}};
				else
					*value++ = (zet_typed_value_t){ZET_VALUE_TYPE_FLOAT32,
								       {.fp32 = (*type)->ratio(&report)}};
			}
		}
	}
	*value_count = (uint32_t)(value - values);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupCalculateMetricValues(zet_metric_group_handle_t handle,
						zet_metric_group_calculation_type_t type, size_t size,
						const uint8_t *raw, uint32_t *value_count,
						zet_typed_value_t *values)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	struct report_sets sets;

	SIM_TRY(unpack(raw, size, &sets));
	if (sets.count > 1)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (*value_count && values)
		return calculate(group, &sets, value_count, values);
	*value_count = sets.total_reports * group->metric_count;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupCalculateMultipleMetricValuesExp(zet_metric_group_handle_t handle,
							   zet_metric_group_calculation_type_t type,
							   size_t size, const uint8_t *raw,
							   uint32_t *set_count, uint32_t *value_count,
							   uint32_t *values_per_set,
							   zet_typed_value_t *values)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	struct report_sets sets;

	SIM_TRY(unpack(raw, size, &sets));
	if (*set_count == 0 || *value_count == 0 || !values) {
		*set_count = sets.count;
		*value_count = sets.total_reports * group->metric_count;
		return ZE_RESULT_SUCCESS;
	}
	sets.count = sim_fit(set_count, values, sets.count);
	SIM_TRY(calculate(group, &sets, value_count, values));
	for (uint32_t i = 0; i < sets.count; i++)
		values_per_set[i] = sets.report_counts[i] * group->metric_count;
	return ZE_RESULT_SUCCESS;
}
