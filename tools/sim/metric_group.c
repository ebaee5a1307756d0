/* Listing, describing and activating metric groups. */
#include <stdio.h>

#include "faults.h"
#include "kernel_stream.h"
#include "metric.h"

#define MOST_GROUPS 12

static struct sim_unit units[SIM_MAX_DEVICES];

struct sim_unit *sim_unit_of(const struct sim_tile *tile)
{
	return &units[tile->number];
}

uint32_t sim_source_domain(enum sim_source source)
{
	return source == SIM_STALLS ? 100 : 1;
}

struct sim_metric *sim_metric_create(const struct sim_metric_type *type)
{
	struct sim_metric *metric = SIM_NEW(metric, NULL);

	metric->type = type;
	metric->bank = SIM_ALL_BANKS;
	snprintf(metric->name, sizeof(metric->name), "%s", type->name);
	return metric;
}

static struct sim_metric_group *create_group(struct sim_device *device, const struct sim_group_type *type)
{
	struct sim_metric_group *group = SIM_NEW(metric_group, NULL);

	group->type = type;
	group->device = device;
	for (const struct sim_metric_type *const *metric = type->metrics; *metric; metric++)
		group->metrics[group->metric_count++] = sim_metric_create(*metric);
	group->closed_count = group->metric_count;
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

/* The first listing opens a stream of stall samples to see if it can. If not, that group stays away for good.
 */
static bool can_sample_stalls(const struct sim_device *device)
{
	static enum { UNTRIED, OPENED, REFUSED } tries[SIM_MAX_DEVICES];
	uint32_t tile = device->tiles[0]->number;

	if (tries[tile] == UNTRIED)
		tries[tile] = sim_kernel_opens_stream(true) ? OPENED : REFUSED;
	return tries[tile] == OPENED;
}

ze_result_t zetMetricGroupGet(zet_device_handle_t handle, uint32_t *count, zet_metric_group_handle_t *groups)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (!sim_machine.metrics_enabled) {
		*count = 0;
		return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
	}
	if (!device->metric_groups)
		device->metric_groups = sim_alloc(MOST_GROUPS * sizeof(*device->metric_groups));
	uint32_t available = 0;

	for (const struct sim_group_type *type = sim_group_types; type->name; type++) {
		if (!sim_model_is_among(device->model, type->models) ||
		    (type->source == SIM_STALLS && !can_sample_stalls(device)))
			continue;
		if (!device->metric_groups[available])
			device->metric_groups[available] = create_group(device, type);
		available++;
	}
	return sim_enumerate(count, groups, device->metric_groups, available);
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
	properties->domain = sim_source_domain(group->type->source);
	properties->metricCount = group->closed_count;
	if (clock) {
		clock->timerResolution = SIM_METRIC_CLOCK_RATIO * group->device->model->ticks_per_second;
		clock->timestampValidBits = group->device->model->metric_timestamp_bits;
	}
	return ZE_RESULT_SUCCESS;
}

static uint64_t metric_ticks(const struct sim_tile *tile, uint64_t host_ns)
{
	uint64_t ticks = SIM_METRIC_CLOCK_RATIO * sim_tile_ticks(tile, host_ns, 64);

	return ticks & ((1ull << tile->model->metric_timestamp_bits) - 1);
}

struct sim_report sim_report_of(const struct sim_tile *tile, uint64_t begin, uint64_t end)
{
	unsigned __int128 ticks = metric_ticks(tile, begin);

	return (struct sim_report){
		.magic = SIM_REPORT_MAGIC,
		.tile_number = tile->number,
		.vector_engines = sim_vector_engines(tile->model),
		.begin_ns = (uint64_t)(ticks * 1000000000 /
				       (SIM_METRIC_CLOCK_RATIO * tile->model->ticks_per_second)),
		.elapsed_ns = end - begin,
	};
}

ze_result_t zetMetricGroupGetGlobalTimestampsExp(zet_metric_group_handle_t handle, ze_bool_t with_host,
						 uint64_t *global, uint64_t *metric)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	const struct sim_tile *tile = group->device->tiles[0];
	uint64_t now = sim_now();

	*global = with_host ? now : sim_tile_ticks(tile, now, tile->model->timestamp_bits);
	*metric = metric_ticks(tile, now);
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
	snprintf(properties->name, sizeof(properties->name), "%s", metric->name);
	snprintf(properties->description, sizeof(properties->description), "%s (simulated)",
		 metric->type->description);
	snprintf(properties->component, sizeof(properties->component), "GPU");
	snprintf(properties->resultUnits, sizeof(properties->resultUnits), "%s",
		 metric->in_bytes ? "bytes" : metric->type->units);
	properties->tierNumber = 1;
	properties->metricType = metric->type->type;
	properties->resultType = metric->type->count ? ZET_VALUE_TYPE_UINT64 : ZET_VALUE_TYPE_FLOAT32;
	return ZE_RESULT_SUCCESS;
}

bool sim_metric_group_is_active(const struct sim_metric_group *group)
{
	for (uint32_t i = 0; i < group->device->tile_count; i++) {
		if (sim_unit_of(group->device->tiles[i])->activated[group->type->source] == group->type)
			return true;
	}
	return false;
}

/* Replaces the device's whole set, whichever context activated it. Of two groups in a domain the last one
 * stays. A group that is left out stops counting at once. */
ze_result_t zetContextActivateMetricGroups(zet_context_handle_t context_handle,
					   zet_device_handle_t device_handle, uint32_t count,
					   zet_metric_group_handle_t *groups)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	const struct sim_group_type *chosen[SIM_SOURCE_COUNT] = {0};

	if (!sim_machine.metrics_enabled)
		return ZE_RESULT_ERROR_UNINITIALIZED;
	for (uint32_t i = 0; i < count && groups; i++) {
		SIM_GET(metric_group, group, groups[i]);
		if (group->device != device)
			return sim_misuse("metric group %p belongs to another device", (void *)group);
		if (group->is_open)
			return sim_misuse("metric group %p is not closed", (void *)group);
		chosen[group->type->source] = group->type;
	}
	for (uint32_t i = 0; i < device->tile_count; i++) {
		struct sim_unit *unit = sim_unit_of(device->tiles[i]);

		for (int source = 0; source < SIM_SOURCE_COUNT; source++)
			unit->activated[source] = chosen[source];
		if (unit->programmed != chosen[SIM_COUNTERS])
			unit->programmed = NULL;
	}
	return ZE_RESULT_SUCCESS;
}
