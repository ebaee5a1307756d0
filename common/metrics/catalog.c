#include "common/metrics/catalog.h"

#include <stdlib.h>

#include "common/metrics/request.h"
#include "common/text.h"

static ze_result_t read_metric(struct xt_metric *metric, zet_metric_handle_t handle)
{
	metric->properties.stype = ZET_STRUCTURE_TYPE_METRIC_PROPERTIES;

	ze_result_t result = xt_zet.zetMetricGetProperties(handle, &metric->properties);

	XT_TERMINATE(metric->properties.name);
	XT_TERMINATE(metric->properties.description);
	XT_TERMINATE(metric->properties.resultUnits);
	/* Intel's driver prints a null pointer there for a metric without units. */
	if (!strcmp(metric->properties.resultUnits, "(null)"))
		*metric->properties.resultUnits = '\0';
	return result;
}

static ze_result_t read_properties(struct xt_metric_group *group, zet_metric_group_handle_t handle)
{
	zet_metric_global_timestamps_resolution_exp_t clock = {
		.stype = ZET_STRUCTURE_TYPE_METRIC_GLOBAL_TIMESTAMPS_RESOLUTION_EXP};

	*group = (struct xt_metric_group){
		.handle = handle,
		.properties = {.stype = ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES, .pNext = &clock}};

	ze_result_t result = xt_zet.zetMetricGroupGetProperties(handle, &group->properties);

	/* A driver that does not know the clock may still know the group. */
	group->properties.pNext = NULL;
	if (result != ZE_RESULT_SUCCESS)
		result = xt_zet.zetMetricGroupGetProperties(handle, &group->properties);
	group->ticks_per_second = clock.timerResolution;
	group->timestamp_bits = clock.timestampValidBits;
	XT_TERMINATE(group->properties.name);
	XT_TERMINATE(group->properties.description);
	return result;
}

static ze_result_t read_metrics(struct xt_metric_group *group)
{
	void **handles;
	uint32_t count;
	ze_result_t result = XT_ZET_LIST(zetMetricGet, group->handle, &handles, &count);

	if (result == ZE_RESULT_SUCCESS && (!count || count != group->properties.metricCount))
		result = ZE_RESULT_ERROR_INVALID_SIZE;
	if (result == ZE_RESULT_SUCCESS && !(group->metrics = calloc(count, sizeof *group->metrics)))
		result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t i = 0; result == ZE_RESULT_SUCCESS && i < count; i++)
		result = read_metric(&group->metrics[i], handles[i]);
	free(handles);
	return result;
}

ze_result_t xt_metric_group_read(struct xt_metric_group *group, zet_metric_group_handle_t handle)
{
	return read_properties(group, handle) ?: read_metrics(group);
}

bool xt_metric_group_samples_stalls(const struct xt_metric_group *group)
{
	return group->metrics && group->metrics[0].properties.metricType == ZET_METRIC_TYPE_IP;
}

/* A query pool takes only a group that is purely event-based. */
static bool can_be_sampled(const struct xt_metric_group *group,
			   zet_metric_group_sampling_type_flags_t sampling)
{
	return sampling == XT_EVENT_BASED ? group->properties.samplingType == sampling
					  : group->properties.samplingType & sampling;
}

/* One group that cannot be read leaves the others usable. */
static void add_group(struct xt_catalog *catalog, zet_metric_group_handle_t handle,
		      zet_metric_group_sampling_type_flags_t sampling)
{
	struct xt_metric_group *group = &catalog->groups[catalog->count];
	ze_result_t result = read_properties(group, handle);

	if (result == ZE_RESULT_SUCCESS && !can_be_sampled(group, sampling))
		return;
	result = result ?: read_metrics(group);
	if (result == ZE_RESULT_SUCCESS) {
		catalog->count++;
		return;
	}
	free(group->metrics);
	catalog->result = result;
}

enum xt_trouble xt_catalog_read(struct xt_catalog *catalog, ze_device_handle_t device,
				zet_metric_group_sampling_type_flags_t sampling)
{
	void **handles;
	uint32_t count;

	*catalog = (struct xt_catalog){.result = XT_ZET_LIST(zetMetricGroupGet, device, &handles, &count),
				       .sampling = sampling};
	if (!catalog->result && !(catalog->groups = calloc(count + 1, sizeof *catalog->groups)))
		catalog->result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t i = 0; catalog->groups && i < count; i++)
		add_group(catalog, handles[i], sampling);
	free(handles);
	if (sampling & XT_TIME_BASED && !xt_catalog_find_group(catalog, XT_STALLS_WORD))
		catalog->stalls_trouble = xt_trouble_with_stalls();
	if (catalog->count)
		return XT_TROUBLE_NONE;
	if (!count && xt_trouble_with_stalls())
		return catalog->stalls_trouble ?: XT_TROUBLE_LIBRARY;
	if (catalog->result)
		return xt_trouble_in_listing(catalog->result);
	/* Stall sampling is the one group that the driver has without its libraries. */
	return count == 1 ? XT_TROUBLE_LIBRARY : XT_TROUBLE_NO_GROUPS;
}

bool xt_catalog_add_custom(struct xt_catalog *catalog, zet_metric_group_handle_t handle, const char *name)
{
	struct xt_metric_group group;

	if (xt_metric_group_read(&group, handle) != ZE_RESULT_SUCCESS) {
		free(group.metrics);
		return false;
	}
	group.is_custom = true;
	*group.properties.name = '\0';
	xt_append(group.properties.name, sizeof group.properties.name, "%s", name);
	memmove(catalog->groups + 1, catalog->groups, catalog->count++ * sizeof group);
	*catalog->groups = group;
	return true;
}

void xt_catalog_free(struct xt_catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++)
		free(catalog->groups[i].metrics);
	free(catalog->groups);
	*catalog = (struct xt_catalog){0};
}

bool xt_catalog_lacks_counters(const struct xt_catalog *catalog)
{
	return catalog->count == 1 && xt_metric_group_samples_stalls(catalog->groups);
}

/* Of that group's names, only IP and Active do not say "stall". */
enum xt_trouble xt_catalog_why_not(const struct xt_catalog *catalog, const char *name)
{
	if (xt_catalog_lacks_counters(catalog))
		return XT_TROUBLE_LIBRARY;
	return strcasestr(name, "stall") || xt_equal_ignoring_case(name, "Active") ||
			       xt_equal_ignoring_case(name, "IP")
		       ? catalog->stalls_trouble
		       : XT_TROUBLE_NONE;
}

struct xt_metric_group *xt_catalog_find_group(const struct xt_catalog *catalog, const char *name)
{
	for (struct xt_metric_group *group = catalog->groups;
	     catalog->count && group < catalog->groups + catalog->count; group++)
		if (xt_equal_ignoring_case(group->properties.name, name) ||
		    (xt_equal_ignoring_case(name, XT_STALLS_WORD) && xt_metric_group_samples_stalls(group)))
			return group;
	return NULL;
}
