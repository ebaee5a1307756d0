#include "common/metrics/custom_group.h"

#include <stdlib.h>

#include "common/metrics/device.h"
#include "common/metrics/nearest.h"
#include "common/metrics/programmable.h"
#include "common/text.h"

struct build {
	const struct xt_recipe *recipe;
	zet_metric_group_sampling_type_flags_t sampling;
	struct xt_custom_group *group;
	struct xt_programmables programmables;
	char *fault;
	size_t fault_size;
};

#define SAY(build, ...) xt_append((build)->fault, (build)->fault_size, __VA_ARGS__)

/* Starts a fault with the place in the file, if there is one, and the device. */
static void blame(struct build *build, int line)
{
	if (line)
		SAY(build, "line %d: ", line);
	SAY(build, "%s (%s) ", xt_device_name(build->group->device).text,
	    build->group->device->properties.name);
}

static bool succeeds(struct build *build, int line, const char *action, ze_result_t result)
{
	if (result != ZE_RESULT_SUCCESS) {
		blame(build, line);
		SAY(build, "cannot %s (%s)", action, xt_result_name(result));
	}
	return result == ZE_RESULT_SUCCESS;
}

/* A name may be listed once for each sampling type. */
static const struct xt_programmable *find_programmable(struct build *build,
						       const struct xt_recipe_metric *metric)
{
	struct xt_nearest nearest = {.wanted = metric->programmable};
	bool is_listed = false;

	for (size_t i = 0; i < build->programmables.count; i++) {
		const struct xt_programmable *programmable = &build->programmables.items[i];
		bool has_name = xt_equal_ignoring_case(programmable->properties.name, metric->programmable);

		if (has_name && programmable->properties.samplingType & build->sampling)
			return programmable;
		is_listed |= has_name;
	}
	blame(build, metric->line);
	if (is_listed) {
		SAY(build, "cannot count %s %s", metric->programmable,
		    build->sampling == XT_EVENT_BASED ? "per kernel" : "over time");
		return NULL;
	}
	for (size_t i = 0; i < build->programmables.count; i++)
		xt_nearest_offer(&nearest, build->programmables.items[i].properties.name);
	SAY(build, "has no programmable metric \"%s\"", metric->programmable);
	xt_nearest_append(&nearest, build->fault, build->fault_size);
	return NULL;
}

static void say_parameters(struct build *build, const struct xt_programmable *programmable,
			   const struct xt_parameters *parameters)
{
	SAY(build, "; %s takes%s", programmable->properties.name, parameters->count ? "" : " no parameters");
	for (uint32_t i = 0; i < parameters->count; i++) {
		SAY(build, "%s %s (", i ? "," : "", parameters->items[i].name);
		xt_parameter_append_values(programmable, parameters, i, build->fault, build->fault_size);
		SAY(build, ")");
	}
}

static bool set_parameters(struct build *build, const struct xt_recipe_metric *metric,
			   const struct xt_parameters *parameters,
			   zet_metric_programmable_param_value_exp_t *values)
{
	for (uint32_t i = 0; i < parameters->count; i++)
		values[i].value = parameters->items[i].defaultValue;
	for (size_t i = 0; i < metric->parameter_count; i++) {
		const struct xt_recipe_parameter *given = &metric->parameters[i];
		uint32_t ordinal = 0;

		while (ordinal < parameters->count &&
		       !xt_equal_ignoring_case(parameters->items[ordinal].name, given->name))
			ordinal++;
		if (ordinal < parameters->count &&
		    xt_parameter_convert(&parameters->items[ordinal], given->value, &values[ordinal].value))
			continue;
		blame(build, given->line);
		if (ordinal < parameters->count)
			SAY(build, "cannot set \"%s\" to %.17g", given->name, given->value);
		else
			SAY(build, "has no parameter \"%s\"", given->name);
		return false;
	}
	return true;
}

static bool create_metric(struct build *build, const struct xt_recipe_metric *metric)
{
	const struct xt_programmable *programmable = find_programmable(build, metric);
	zet_metric_programmable_param_value_exp_t values[XT_MAX_PARAMETERS];
	struct xt_custom_group *group = build->group;
	struct xt_parameters parameters;
	char name[ZET_MAX_METRIC_NAME] = "";
	uint32_t count = 1;

	if (!programmable || !succeeds(build, metric->line, "list the parameters",
				       xt_parameters_read(&parameters, programmable)))
		return false;
	xt_append(name, sizeof name, "%s", metric->name);
	if (set_parameters(build, metric, &parameters, values) &&
	    succeeds(
		    build, metric->line, "make this metric",
		    xt_zet.zetMetricCreateFromProgrammableExp2(
			    programmable->handle, parameters.count, values, name,
			    *metric->description ? metric->description : programmable->properties.description,
			    &count, &group->metrics[group->metric_count]))) {
		memcpy(group->names[group->metric_count++], metric->name, sizeof metric->name);
		return true;
	}
	say_parameters(build, programmable, &parameters);
	return false;
}

/* Given all metrics at once, the driver would spread those that conflict over several groups without a word.
 * Given one, it makes a group for each way of sampling that. */
static bool create_group(struct build *build)
{
	struct xt_custom_group *group = build->group;
	zet_metric_group_handle_t made[2] = {0};
	uint32_t count = XT_COUNT(made);
	ze_result_t result = xt_zet.zetDeviceCreateMetricGroupsFromMetricsExp(
		group->device->handle, 1, group->metrics, build->recipe->name, build->recipe->description,
		&count, made);

	for (uint32_t i = 0; !result && i < count && i < XT_COUNT(made); i++) {
		zet_metric_group_properties_t properties = {
			.stype = ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};

		if (!group->handle && !xt_zet.zetMetricGroupGetProperties(made[i], &properties) &&
		    properties.samplingType == build->sampling)
			group->handle = made[i];
		else
			xt_zet.zetMetricGroupDestroyExp(made[i]);
	}
	return succeeds(build, build->recipe->metrics[0].line, "make a group of this metric",
			result || group->handle ? result : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

static bool add_metric(struct build *build, size_t index)
{
	char reason[256] = "";
	size_t size = sizeof reason - 1;
	ze_result_t result = xt_zet.zetMetricGroupAddMetricExp(build->group->handle,
							       build->group->metrics[index], &size, reason);

	if (!succeeds(build, build->recipe->metrics[index].line, "add this metric to those before it",
		      result) &&
	    *reason)
		SAY(build, ": %s", reason);
	return result == ZE_RESULT_SUCCESS;
}

static bool build_one(struct build *build)
{
	struct xt_custom_group *group = build->group;
	const struct xt_recipe *recipe = build->recipe;
	bool is_sound = succeeds(build, 0, "list its programmable metrics",
				 xt_programmables_read(&build->programmables, group->device->handle));

	group->metrics = calloc(recipe->count, sizeof(zet_metric_handle_t));
	group->names = calloc(recipe->count, sizeof *group->names);
	is_sound = is_sound && succeeds(build, 0, "keep the metrics",
					group->metrics && group->names ? ZE_RESULT_SUCCESS
								       : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
	for (size_t i = 0; is_sound && i < recipe->count; i++)
		is_sound = create_metric(build, &recipe->metrics[i]);
	free(build->programmables.items);
	is_sound = is_sound && create_group(build);
	for (size_t i = 1; is_sound && i < recipe->count; i++)
		is_sound = add_metric(build, i);
	return is_sound &&
	       succeeds(build, 0, "close the group", xt_zet.zetMetricGroupCloseExp(group->handle));
}

static const char *name_at(const struct xt_metric_group *group, uint32_t index)
{
	return index < group->properties.metricCount ? group->metrics[index].properties.name : "nothing";
}

static bool compare(struct build *build, const struct xt_metric_group *own,
		    const struct xt_metric_group *other, const struct xt_device_info *other_device)
{
	for (uint32_t i = 0; i < own->properties.metricCount || i < other->properties.metricCount; i++) {
		if (!strcmp(name_at(own, i), name_at(other, i)))
			continue;
		blame(build, 0);
		SAY(build, "disagrees on the closed group: its metric %u is %s, but on %s it is %s", i + 1,
		    name_at(own, i), xt_device_name(other_device).text, name_at(other, i));
		return false;
	}
	return true;
}

/* Closing adds metrics, which may differ between models but not between tiles of one. */
static bool agrees_with_first_of_model(struct build *build, const struct xt_custom_group *first)
{
	struct xt_metric_group own = {0}, other = {0};

	while (!xt_devices_are_one_model(first->device, build->group->device))
		first++;

	bool agrees = succeeds(build, 0, "describe the closed group",
			       xt_metric_group_read(&own, build->group->handle)
				       ?: xt_metric_group_read(&other, first->handle)) &&
		      compare(build, &own, &other, first->device);

	free(own.metrics);
	free(other.metrics);
	return agrees;
}

bool xt_custom_groups_build(struct xt_custom_group *groups, size_t count, const struct xt_recipe *recipe,
			    zet_metric_group_sampling_type_flags_t sampling, char *fault, size_t fault_size)
{
	struct build build = {
		.recipe = recipe, .sampling = sampling, .fault = fault, .fault_size = fault_size};

	for (build.group = groups; build.group < groups + count; build.group++) {
		if (!build_one(&build) || !agrees_with_first_of_model(&build, groups)) {
			xt_custom_groups_destroy(groups, count);
			return false;
		}
	}
	return true;
}

static const char *given_name(const struct xt_custom_group *custom, const char *name)
{
	for (size_t i = 0; i < custom->metric_count; i++) {
		zet_metric_properties_t made = {.stype = ZET_STRUCTURE_TYPE_METRIC_PROPERTIES};

		if (!xt_zet.zetMetricGetProperties(custom->metrics[i], &made) &&
		    !strncmp(made.name, name, sizeof made.name))
			return custom->names[i];
	}
	return NULL;
}

static void restore_names(const struct xt_custom_group *custom, struct xt_metric_group *closed)
{
	for (uint32_t i = 0; i < closed->properties.metricCount; i++) {
		char *name = closed->metrics[i].properties.name;
		const char *given = given_name(custom, name);

		if (!given)
			continue;
		*name = '\0';
		xt_append(name, ZET_MAX_METRIC_NAME, "%s", given);
	}
}

bool xt_custom_group_enter(const struct xt_custom_group *custom, struct xt_catalog *catalog, const char *name)
{
	if (!xt_catalog_add_custom(catalog, custom->handle, name))
		return false;
	restore_names(custom, catalog->groups);
	return true;
}

/* A metric can go only once no group holds it. */
void xt_custom_groups_destroy(struct xt_custom_group *groups, size_t count)
{
	for (struct xt_custom_group *group = groups; group < groups + count; group++) {
		if (group->handle)
			xt_zet.zetMetricGroupDestroyExp(group->handle);
		for (size_t i = 0; i < group->metric_count; i++)
			xt_zet.zetMetricDestroyExp(group->metrics[i]);
		free(group->metrics);
		free(group->names);
		*group = (struct xt_custom_group){.device = group->device};
	}
}
