#include "common/metrics/programmable.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"

enum { SHOWN_VALUES = 16 };

ze_result_t xt_programmables_read(struct xt_programmables *programmables, ze_device_handle_t device)
{
	void **handles;
	uint32_t count;
	ze_result_t result = XT_ZET_LIST(zetMetricProgrammableGetExp, device, &handles, &count);

	*programmables = (struct xt_programmables){.items = calloc(count + 1, sizeof *programmables->items)};
	if (!programmables->items)
		result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t i = 0; !result && i < count; i++) {
		struct xt_programmable *item = &programmables->items[programmables->count++];

		item->handle = handles[i];
		item->properties.stype = ZET_STRUCTURE_TYPE_METRIC_PROGRAMMABLE_EXP_PROPERTIES;
		result = xt_zet.zetMetricProgrammableGetPropertiesExp(item->handle, &item->properties);
		XT_TERMINATE(item->properties.name);
		XT_TERMINATE(item->properties.description);
	}
	free(handles);
	return result;
}

ze_result_t xt_parameters_read(struct xt_parameters *parameters, const struct xt_programmable *programmable)
{
	uint32_t count = programmable->properties.parameterCount;

	*parameters = (struct xt_parameters){.count = count < XT_MAX_PARAMETERS ? count : XT_MAX_PARAMETERS};
	for (uint32_t i = 0; i < parameters->count; i++)
		parameters->items[i].stype = ZET_STRUCTURE_TYPE_METRIC_PROGRAMMABLE_PARAM_INFO_EXP;

	ze_result_t result = count ? xt_zet.zetMetricProgrammableGetParamInfoExp(
					     programmable->handle, &parameters->count, parameters->items)
				   : ZE_RESULT_SUCCESS;

	if (result || parameters->count > XT_MAX_PARAMETERS)
		parameters->count = 0;
	for (uint32_t i = 0; i < parameters->count; i++)
		XT_TERMINATE(parameters->items[i].name);
	return result;
}

/* 0 for a type that holds a real number. */
static size_t integer_size(zet_value_info_type_exp_t type)
{
	switch (type) {
	case ZET_VALUE_INFO_TYPE_EXP_BOOL8:
	case ZET_VALUE_INFO_TYPE_EXP_UINT8:
		return 1;
	case ZET_VALUE_INFO_TYPE_EXP_UINT16:
		return 2;
	case ZET_VALUE_INFO_TYPE_EXP_UINT32:
		return 4;
	case ZET_VALUE_INFO_TYPE_EXP_UINT64:
	case ZET_VALUE_INFO_TYPE_EXP_UINT64_RANGE:
		return 8;
	default:
		return 0;
	}
}

static void append_value(zet_value_info_type_exp_t type, const zet_value_info_exp_t *value, char *text,
			 size_t size)
{
	if (type == ZET_VALUE_INFO_TYPE_EXP_UINT64_RANGE)
		xt_append(text, size, "%" PRIu64 " to %" PRIu64, value->ui64Range.ui64Min,
			  value->ui64Range.ui64Max);
	else if (type == ZET_VALUE_INFO_TYPE_EXP_FLOAT64_RANGE)
		xt_append(text, size, "%g to %g", value->fp64Range.fp64Min, value->fp64Range.fp64Max);
	else if (integer_size(type))
		xt_append(text, size, "%" PRIu64, xt_load_unsigned(value, integer_size(type)));
	else
		xt_append(text, size, "%g",
			  type == ZET_VALUE_INFO_TYPE_EXP_FLOAT32 ? value->fp32 : value->fp64);
}

void xt_parameter_append_values(const struct xt_programmable *programmable,
				const struct xt_parameters *parameters, uint32_t ordinal, char *text,
				size_t size)
{
	const zet_metric_programmable_param_info_exp_t *parameter = &parameters->items[ordinal];
	zet_metric_programmable_param_value_info_exp_t values[SHOWN_VALUES] = {0};
	uint32_t count = parameter->valueInfoCount < SHOWN_VALUES ? parameter->valueInfoCount : SHOWN_VALUES;

	for (uint32_t i = 0; i < count; i++)
		values[i].stype = ZET_STRUCTURE_TYPE_METRIC_PROGRAMMABLE_PARAM_VALUE_INFO_EXP;
	if (xt_zet.zetMetricProgrammableGetParamValueInfoExp(programmable->handle, ordinal, &count, values))
		return;
	for (uint32_t i = 0; i < count && i < SHOWN_VALUES; i++) {
		xt_append(text, size, "%s", i ? ", " : "");
		append_value(parameter->valueInfoType, &values[i].valueInfo, text, size);
	}
	if (parameter->valueInfoCount > SHOWN_VALUES)
		xt_append(text, size, ", ...");
}

/* The driver compares all 64 bits with the default, whatever the type. Above 2^53 the file's number may have
 * been rounded. */
bool xt_parameter_convert(const zet_metric_programmable_param_info_exp_t *parameter, double number,
			  zet_value_t *value)
{
	size_t size = integer_size(parameter->valueInfoType);
	double limit = parameter->valueInfoType == ZET_VALUE_INFO_TYPE_EXP_BOOL8
			       ? 2
			       : (double)(UINT64_C(1) << (size == 8 ? 53 : 8 * size));

	value->ui64 = 0;
	if (parameter->valueInfoType == ZET_VALUE_INFO_TYPE_EXP_FLOAT32)
		value->fp32 = (float)number;
	else if (!size)
		value->fp64 = number;
	else if (number >= 0 && number < limit)
		value->ui64 = (uint64_t)number;
	return !size || (double)value->ui64 == number;
}
