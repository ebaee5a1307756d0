/* A device's programmable metrics and their parameters. */
#pragma once

#include "common/metrics/zet.h"

enum { XT_MAX_PARAMETERS = 32 };

struct xt_programmable {
	zet_metric_programmable_exp_handle_t handle;
	zet_metric_programmable_exp_properties_t properties;
};

struct xt_programmables {
	struct xt_programmable *items;
	size_t count;
};

struct xt_parameters {
	uint32_t count;
	zet_metric_programmable_param_info_exp_t items[XT_MAX_PARAMETERS];
};

/* The caller frees programmables->items, also after a failure. */
ze_result_t xt_programmables_read(struct xt_programmables *programmables, ze_device_handle_t device);

ze_result_t xt_parameters_read(struct xt_parameters *parameters, const struct xt_programmable *programmable);

/* Appends the values that a parameter takes, such as "0 to 3" or "0, 1". */
void xt_parameter_append_values(const struct xt_programmable *programmable,
				const struct xt_parameters *parameters, uint32_t ordinal, char *text,
				size_t size);

/* Returns false if the number does not fit the parameter's type. */
bool xt_parameter_convert(const zet_metric_programmable_param_info_exp_t *parameter, double number,
			  zet_value_t *value);
