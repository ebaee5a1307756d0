/* Groups that a program puts together from the metrics that it has made. */
#include <stdio.h>
#include <stdlib.h>

#include "metric.h"
#include "settings.h"

#define COUNTERS_PER_GROUP 4

static struct sim_metric_group *create(struct sim_device *device, const char *name,
				       zet_metric_group_sampling_type_flags_t sampling)
{
	struct sim_metric_group *group = SIM_NEW(metric_group, NULL);

	snprintf(group->name, sizeof(group->name), "%s", name);
	group->own_type = (struct sim_group_type){
		.name = group->name, .description = "Created group", .sampling = sampling};
	group->type = &group->own_type;
	group->device = device;
	group->is_open = true;
	return group;
}

static ze_result_t check_changeable(const struct sim_metric_group *group)
{
	if (group->type != &group->own_type)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	return sim_metric_group_is_active(group) ? ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE : ZE_RESULT_SUCCESS;
}

static bool holds(struct sim_metric *const *metrics, uint32_t count, const struct sim_metric *metric)
{
	for (uint32_t i = 0; i < count; i++) {
		if (metrics[i] == metric)
			return true;
	}
	return false;
}

/* Frees the metrics that close has added, and drops repeats and `unwanted`. */
static void reopen(struct sim_metric_group *group, const struct sim_metric *unwanted)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < group->metric_count; i++) {
		struct sim_metric *metric = group->metrics[i];

		if (!metric->programmable)
			sim_object_destroy(&metric->object);
		else if (metric != unwanted && !holds(group->metrics, kept, metric))
			group->metrics[kept++] = metric;
	}
	group->metric_count = kept;
	group->is_open = true;
}

static uint32_t count_counters(const struct sim_metric_group *group)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < group->metric_count; i++)
		count += group->metrics[i]->programmable && !holds(group->metrics, i, group->metrics[i]);
	return count;
}

static ze_result_t add(struct sim_metric_group *group, struct sim_metric *metric, const char **fault)
{
	SIM_TRY(check_changeable(group));
	if (!metric->programmable || metric->device != group->device)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (holds(group->metrics, group->metric_count, metric)) {
		/* A device with several tiles lists the repeat until the next close. */
		if (group->device->tile_count > 1 && group->metric_count < SIM_MAX_GROUP_METRICS)
			group->metrics[group->metric_count++] = metric;
		return ZE_RESULT_SUCCESS;
	}
	if (!(metric->programmable->sampling & group->type->sampling))
		*fault = "the metric cannot be sampled that way";
	else if (count_counters(group) == COUNTERS_PER_GROUP)
		*fault = "no counter is left";
	if (*fault)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	reopen(group, NULL);
	group->metrics[group->metric_count++] = metric;
	metric->holders++;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t close_group(struct sim_metric_group *group)
{
	bool is_uneven = sim_settings.uneven_tiles;

	if (group->metric_count == 0)
		return ZE_RESULT_NOT_READY;
	if (is_uneven && group->device->tile_count > 1)
		return ZE_RESULT_ERROR_UNKNOWN;
	if (!group->is_open && group->metric_count == group->closed_count)
		return ZE_RESULT_SUCCESS;
	reopen(group, NULL);
	struct sim_metric_group users = *group;

	group->metric_count = 0;
	for (const struct sim_metric_type *const *type = sim_leading_metrics; *type; type++)
		group->metrics[group->metric_count++] = sim_metric_create(*type);
	for (uint32_t i = 0; i < users.metric_count; i++)
		group->metrics[group->metric_count++] = users.metrics[i];
	for (const struct sim_metric_type *const *type = sim_trailing_metrics; *type; type++) {
		if (type[1] || !is_uneven || group->device->tiles[0]->index == 0)
			group->metrics[group->metric_count++] = sim_metric_create(*type);
	}
	group->closed_count = group->metric_count;
	group->is_open = false;
	return ZE_RESULT_SUCCESS;
}

static void destroy(struct sim_metric_group *group)
{
	reopen(group, NULL);
	for (uint32_t i = 0; i < group->metric_count; i++)
		group->metrics[i]->holders--;
	sim_object_destroy(&group->object);
}

ze_result_t zetMetricGroupCreateExp(zet_device_handle_t handle, const char *name, const char *description,
				    zet_metric_group_sampling_type_flags_t sampling,
				    zet_metric_group_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (sampling != SIM_EVENT_BASED && sampling != SIM_TIME_BASED)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	*created = (zet_metric_group_handle_t)create(device, name, sampling);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupAddMetricExp(zet_metric_group_handle_t group_handle,
				       zet_metric_handle_t metric_handle, size_t *fault_size,
				       char *fault_text)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, group_handle);
	SIM_GET(metric, metric, metric_handle);
	const char *fault = NULL;
	ze_result_t result = add(group, metric, &fault);

	if (fault && fault_size)
		*fault_size = (size_t)snprintf(fault_text, fault_text ? *fault_size : 0, "%s", fault) + 1;
	return result;
}

ze_result_t zetMetricGroupRemoveMetricExp(zet_metric_group_handle_t group_handle,
					  zet_metric_handle_t metric_handle)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, group_handle);
	SIM_GET(metric, metric, metric_handle);
	SIM_TRY(check_changeable(group));
	if (!metric->programmable || metric->device != group->device)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (holds(group->metrics, group->metric_count, metric)) {
		reopen(group, metric);
		metric->holders--;
	}
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupCloseExp(zet_metric_group_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	return group->type == &group->own_type ? close_group(group) : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t zetMetricGroupDestroyExp(zet_metric_group_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(metric_group, group, handle);
	SIM_TRY(check_changeable(group));
	destroy(group);
	return ZE_RESULT_SUCCESS;
}

struct creation {
	struct sim_device *device;
	const char *prefix;
	struct sim_metric_group **groups;
	uint32_t count, room;
};

/* Into the first group that accepts it, or else a new one while there is room. */
static ze_result_t place(struct creation *creation, zet_metric_handle_t handle,
			 zet_metric_group_sampling_type_flags_t sampling)
{
	SIM_GET(metric, metric, handle);
	char name[ZET_MAX_METRIC_GROUP_NAME];

	if (metric->programmable && !(metric->programmable->sampling & sampling))
		return ZE_RESULT_SUCCESS;
	for (uint32_t i = 0; i < creation->count; i++) {
		struct sim_metric_group *group = creation->groups[i];

		if (group->type->sampling == sampling &&
		    add(group, metric, &(const char *){0}) == ZE_RESULT_SUCCESS)
			return ZE_RESULT_SUCCESS;
	}
	if (creation->count == creation->room)
		return ZE_RESULT_SUCCESS;
	snprintf(name, sizeof(name), "%s%u", creation->prefix, creation->count);
	creation->groups[creation->count] = create(creation->device, name, sampling);
	return add(creation->groups[creation->count++], metric, &(const char *){0});
}

static ze_result_t place_all(struct creation *creation, uint32_t count, const zet_metric_handle_t *metrics)
{
	for (uint32_t i = 0; i < count; i++)
		SIM_TRY(place(creation, metrics[i], SIM_EVENT_BASED));
	for (uint32_t i = 0; i < count; i++)
		SIM_TRY(place(creation, metrics[i], SIM_TIME_BASED));
	for (uint32_t i = 0; i < creation->count; i++)
		SIM_TRY(close_group(creation->groups[i]));
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetDeviceCreateMetricGroupsFromMetricsExp(zet_device_handle_t handle, uint32_t metric_count,
						      zet_metric_handle_t *metrics, const char *prefix,
						      const char *description, uint32_t *count,
						      zet_metric_group_handle_t *groups)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	if (*count == 0) {
		*count = 2 * metric_count;
		return ZE_RESULT_SUCCESS;
	}
	struct creation creation = {device, prefix, sim_alloc(*count * sizeof(*creation.groups)), 0, *count};
	ze_result_t result = place_all(&creation, metric_count, metrics);

	while (result != ZE_RESULT_SUCCESS && creation.count)
		destroy(creation.groups[--creation.count]);
	sim_enumerate(count, groups, creation.groups, creation.count);
	free(creation.groups);
	return result;
}
