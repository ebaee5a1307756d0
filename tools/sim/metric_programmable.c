/* Programmable metrics, and the metrics that are made from them. */
#include <stdio.h>

#include "metric.h"

#define MOST_PROGRAMMABLES 8
#define BANKS 4

enum { BANK, BYTES };

struct sim_programmable {
	struct sim_object object;
	const struct sim_programmable_type *type;
	struct sim_device *device;
};

/* A programmable has none of these or both. */
static const zet_metric_programmable_param_info_exp_t parameters[] = {
	[BANK] = {.type = ZET_METRIC_PROGRAMMABLE_PARAM_TYPE_EXP_DISAGGREGATION,
		  .name = "Bank",
		  .valueInfoType = ZET_VALUE_INFO_TYPE_EXP_UINT64_RANGE,
		  .defaultValue.ui64 = SIM_ALL_BANKS,
		  .valueInfoCount = 1},
	[BYTES] = {.type = ZET_METRIC_PROGRAMMABLE_PARAM_TYPE_EXP_NORMALIZATION_BYTES,
		   .name = "Bytes",
		   .valueInfoType = ZET_VALUE_INFO_TYPE_EXP_UINT32,
		   .valueInfoCount = 2},
};

ze_result_t zetMetricProgrammableGetExp(zet_device_handle_t handle, uint32_t *count,
					zet_metric_programmable_exp_handle_t *programmables)
{
	SIM_ENTER();
	SIM_GET(device, device, handle);
	uint32_t available = 0;

	if (!sim_machine.metrics_enabled)
		return ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE;
	if (!device->programmables)
		device->programmables = sim_alloc(MOST_PROGRAMMABLES * sizeof(*device->programmables));
	for (const struct sim_programmable_type *type = sim_programmable_types; type->name; type++) {
		if (!sim_model_is_among(device->model, type->models))
			continue;
		struct sim_programmable **slot = &device->programmables[available++];

		*slot = *slot ?: SIM_NEW(programmable, NULL);
		(*slot)->type = type;
		(*slot)->device = device;
	}
	return sim_enumerate(count, programmables, device->programmables, available);
}

ze_result_t zetMetricProgrammableGetPropertiesExp(zet_metric_programmable_exp_handle_t handle,
						  zet_metric_programmable_exp_properties_t *properties)
{
	SIM_ENTER();
	SIM_GET(programmable, programmable, handle);
	const struct sim_programmable_type *type = programmable->type;

	snprintf(properties->name, sizeof(properties->name), "%s", type->name);
	snprintf(properties->description, sizeof(properties->description), "%s (simulated)",
		 type->counts->description);
	snprintf(properties->component, sizeof(properties->component), "GPU");
	properties->tierNumber = 1;
	properties->domain = sim_source_domain(SIM_COUNTERS);
	properties->parameterCount = type->parameter_count;
	properties->samplingType = type->sampling;
	properties->sourceId = 1;
	return ZE_RESULT_SUCCESS;
}

/* Unlike other lists, this one cannot be asked for its length. */
ze_result_t zetMetricProgrammableGetParamInfoExp(zet_metric_programmable_exp_handle_t handle, uint32_t *count,
						 zet_metric_programmable_param_info_exp_t *infos)
{
	SIM_ENTER();
	SIM_GET(programmable, programmable, handle);
	if (*count == 0 && programmable->type->parameter_count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	for (uint32_t i = 0, wanted = sim_fit(count, infos, programmable->type->parameter_count); i < wanted;
	     i++)
		infos[i] = parameters[i];
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricProgrammableGetParamValueInfoExp(zet_metric_programmable_exp_handle_t handle,
						      uint32_t ordinal, uint32_t *count,
						      zet_metric_programmable_param_value_info_exp_t *infos)
{
	SIM_ENTER();
	SIM_GET(programmable, programmable, handle);
	if (ordinal >= programmable->type->parameter_count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (*count > parameters[ordinal].valueInfoCount)
		*count = parameters[ordinal].valueInfoCount;
	for (uint32_t i = 0; i < *count; i++) {
		if (ordinal == BANK)
			infos[i].valueInfo.ui64Range = (zet_value_uint64_range_exp_t){0, BANKS - 1};
		else
			infos[i].valueInfo.ui32 = i;
		snprintf(infos[i].description, sizeof(infos[i].description), "%s", programmable->type->name);
	}
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricCreateFromProgrammableExp2(zet_metric_programmable_exp_handle_t handle,
						uint32_t value_count,
						zet_metric_programmable_param_value_exp_t *values,
						const char *name, const char *description, uint32_t *count,
						zet_metric_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(programmable, programmable, handle);
	if (value_count > programmable->type->parameter_count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (!sim_fit(count, created, 1))
		return ZE_RESULT_SUCCESS;
	uint64_t bank = value_count > BANK ? values[BANK].value.ui64 : SIM_ALL_BANKS;
	uint32_t in_bytes = value_count > BYTES ? values[BYTES].value.ui32 : 0;

	if ((bank >= BANKS && bank != SIM_ALL_BANKS) || in_bytes > 1) {
		*count = 0;
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	}
	struct sim_metric *metric = sim_metric_create(programmable->type->counts);

	/* As Intel's library does, this names the bank. */
	snprintf(metric->name, sizeof(metric->name), bank < BANKS ? "%s_L3BANK%u" : "%s", name,
		 (unsigned)bank);
	metric->programmable = programmable->type;
	metric->device = programmable->device;
	metric->bank = bank;
	metric->in_bytes = in_bytes;
	*created = (zet_metric_handle_t)metric;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricDestroyExp(zet_metric_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(metric, metric, handle);
	if (!metric->programmable)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (metric->holders)
		return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
	sim_object_destroy(&metric->object);
	return ZE_RESULT_SUCCESS;
}
