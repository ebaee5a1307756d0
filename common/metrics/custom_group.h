/* Builds the group that a recipe describes, on several devices or on none. */
#pragma once

#include "common/metrics/catalog.h"
#include "common/metrics/group_file.h"
#include "common/metrics/zet.h"

struct xt_custom_group {
	const struct xt_device_info *device; /* its metrics must be enabled */
	zet_metric_group_handle_t handle;    /* closed; NULL if it was not built */
	zet_metric_handle_t *metrics;
	char (*names)[XT_RECIPE_NAME_SIZE]; /* that the user gave them */
	size_t metric_count;
};

/* Takes groups of which only `device` is set. If a device refuses, or two of one model end up with different
 * metrics, destroys all that was made, says why in `fault` and returns false. */
bool xt_custom_groups_build(struct xt_custom_group *groups, size_t count, const struct xt_recipe *recipe,
			    zet_metric_group_sampling_type_flags_t sampling, char *fault, size_t fault_size);

/* As xt_catalog_add_custom, and its metrics get the user's names back, to which Intel's library appends their
 * parameters. */
bool xt_custom_group_enter(const struct xt_custom_group *custom, struct xt_catalog *catalog,
			   const char *name);

/* None of them may be active. */
void xt_custom_groups_destroy(struct xt_custom_group *groups, size_t count);
