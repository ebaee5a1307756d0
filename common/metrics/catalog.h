/* A device's metric groups. */
#pragma once

#include "common/metrics/trouble.h"

struct xt_metric {
	zet_metric_properties_t properties;
	bool is_wanted;
};

struct xt_metric_group {
	zet_metric_group_handle_t handle;
	zet_metric_group_properties_t properties;
	uint64_t ticks_per_second, timestamp_bits; /* of the metric clock; 0 if the driver does not say */
	struct xt_metric *metrics;                 /* in the order of their values */
	size_t turn; /* its place among the chosen groups, from 1; 0 if it is not chosen */
	bool is_custom;
};

struct xt_catalog {
	struct xt_metric_group *groups;
	size_t count, chosen_count;
	zet_metric_group_sampling_type_flags_t sampling;
	ze_result_t result;             /* the driver's answer, if there was trouble */
	enum xt_trouble stalls_trouble; /* what keeps the group that samples stalls out of it */
};

/* The caller frees group->metrics, also after a failure. */
ze_result_t xt_metric_group_read(struct xt_metric_group *group, zet_metric_group_handle_t handle);

/* Whether its rows are instruction addresses and the stalls there. */
bool xt_metric_group_samples_stalls(const struct xt_metric_group *group);

/* Lists the groups that can be sampled in one of these ways. The device's
 * metrics must be enabled. The caller frees the catalog in any case. */
enum xt_trouble xt_catalog_read(struct xt_catalog *catalog, ze_device_handle_t device,
				zet_metric_group_sampling_type_flags_t sampling);

/* Once, for a catalog that was read without trouble: puts a closed custom group first, under the name that
 * the user gave it and not the driver's. Returns false if it cannot be read. */
bool xt_catalog_add_custom(struct xt_catalog *catalog, zet_metric_group_handle_t handle, const char *name);

void xt_catalog_free(struct xt_catalog *catalog);

/* Whether it has only the group that samples stalls, which is what the driver lists without its libraries. */
bool xt_catalog_lacks_counters(const struct xt_catalog *catalog);

/* NULL if there is none. "stalls" names the group that samples stalls. */
struct xt_metric_group *xt_catalog_find_group(const struct xt_catalog *catalog, const char *name);

/* For a name that it does not have: the trouble that may be hiding it. Without one, there is no such name. */
enum xt_trouble xt_catalog_why_not(const struct xt_catalog *catalog, const char *name);
