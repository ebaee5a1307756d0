#include "common/metrics/choice.h"

#include <stdio.h>
#include <string.h>

#include "common/metrics/bottleneck_groups.h"
#include "common/metrics/nearest.h"
#include "common/metrics/request.h"
#include "common/metrics/total.h"
#include "common/text.h"

/* GpuTime is the length of the interval, which a reader needs. */
#define ALWAYS " GpuTime AvgGpuCoreFrequencyMHz GPU_MEMORY_BYTE_READ GPU_MEMORY_BYTE_WRITE "
#define OVERVIEW                                                                                             \
	ALWAYS "XVE_ACTIVE XVE_STALL XVE_THREADS_OCCUPANCY_ALL XVE_INST_EXECUTED_XMX_ALL_UTILIZATION "       \
	       "XVE_INST_EXECUTED_ALU2_ALL_UTILIZATION EuActive EuStall EuThreadOccupancy "                  \
	       "GtiReadThroughput GtiWriteThroughput "

/* Intel's groups of many subjects. Each name has a space on either side, and a model has only some of them.
 */
static const struct {
	const char *group, *metrics;
} handfuls[] = {
	{"ComputeBasic", OVERVIEW},
	{"ComputeOverview", OVERVIEW},
	{"RenderBasic", OVERVIEW},
	{"MemoryProfile", ALWAYS "L3_HIT L3_MISS L3_STALL SLM_BANK_CONFLICT_COUNT "},
	{"VectorEngineProfile",
	 " GpuTime XVE_ACTIVE XVE_INST_EXECUTED_FP16 XVE_INST_EXECUTED_FP32 XVE_INST_EXECUTED_FP64 "
	 "XVE_INST_EXECUTED_INT32 XVE_INST_EXECUTED_MATH XVE_INST_EXECUTED_ALU2_ALL "},
};

/* Whether a metric of a sampled group gets a track without being named. */
static bool is_default_track(const struct xt_metric_group *group, const struct xt_metric *metric)
{
	const zet_metric_properties_t *properties = &metric->properties;
	char word[sizeof properties->name + 2];

	snprintf(word, sizeof word, " %s ", properties->name);
	for (size_t i = 0; i < XT_COUNT(handfuls); i++)
		if (!strcmp(group->properties.name, handfuls[i].group))
			return strstr(handfuls[i].metrics, word);
	return xt_metric_group_samples_stalls(group) ||
	       (properties->metricType != ZET_METRIC_TYPE_FLAG && xt_total_rule(properties) != XT_TOTAL_NONE);
}

static struct xt_metric *find_metric(const struct xt_metric_group *group, const char *name)
{
	for (uint32_t i = 0; i < group->properties.metricCount; i++)
		if (xt_equal_ignoring_case(group->metrics[i].properties.name, name))
			return &group->metrics[i];
	return NULL;
}

static bool holds_metric(const struct xt_catalog *catalog, const char *name, bool only_chosen)
{
	for (size_t i = 0; i < catalog->count; i++)
		if ((!only_chosen || catalog->groups[i].turn) && find_metric(&catalog->groups[i], name))
			return true;
	return false;
}

static size_t find_bottleneck_groups(const struct xt_catalog *catalog, const char *name, size_t *places)
{
	bool is_named =
		catalog->sampling == XT_EVENT_BASED && xt_equal_ignoring_case(name, XT_BOTTLENECKS_WORD);

	return is_named ? xt_bottleneck_groups(catalog, places) : 0;
}

static bool asks_for_all_tracks(const struct xt_catalog *catalog, const char *name)
{
	return catalog->sampling == XT_TIME_BASED && xt_equal_ignoring_case(name, XT_ALL_TRACKS_WORD);
}

bool xt_catalog_has(const struct xt_catalog *catalog, const char *name)
{
	return xt_catalog_find_group(catalog, name) || holds_metric(catalog, name, false) ||
	       find_bottleneck_groups(catalog, name, (size_t[XT_BOTTLENECK_GROUP_LIMIT]){0}) ||
	       asks_for_all_tracks(catalog, name);
}

/* Of the groups that hold the most names that no chosen group holds, ComputeBasic or else the first, which on
 * Intel's driver is for graphics. NULL if none holds any. */
static struct xt_metric_group *find_most_useful(const struct xt_catalog *catalog,
						const struct xt_words *names)
{
	struct xt_metric_group *best = NULL;
	size_t most = 0;

	for (struct xt_metric_group *group = catalog->groups; group < catalog->groups + catalog->count;
	     group++) {
		size_t gained = 0;

		for (size_t i = 0; i < names->count; i++)
			gained += find_metric(group, names->items[i]) &&
				  !xt_catalog_find_group(catalog, names->items[i]) &&
				  !holds_metric(catalog, names->items[i], true);
		if (gained > most ||
		    (gained && gained == most && !strcmp(group->properties.name, "ComputeBasic"))) {
			most = gained;
			best = group;
		}
	}
	return best;
}

static void choose(struct xt_catalog *catalog, struct xt_metric_group *group)
{
	if (!group->turn)
		group->turn = ++catalog->chosen_count;
}

static void choose_named(struct xt_catalog *catalog, struct xt_metric_group *group, bool is_whole)
{
	choose(catalog, group);
	for (struct xt_metric *metric = group->metrics;
	     metric < group->metrics + group->properties.metricCount; metric++)
		metric->is_wanted |= is_whole || group->is_custom || is_default_track(group, metric);
}

void xt_catalog_choose(struct xt_catalog *catalog, const struct xt_words *names)
{
	bool is_whole = catalog->sampling != XT_TIME_BASED;
	size_t places[XT_BOTTLENECK_GROUP_LIMIT];
	struct xt_metric_group *group;

	if (!catalog->groups)
		return;
	for (size_t i = 0; i < names->count; i++)
		is_whole |= asks_for_all_tracks(catalog, names->items[i]);
	for (size_t i = 0; i < names->count; i++) {
		size_t count = 0;

		if ((group = xt_catalog_find_group(catalog, names->items[i])))
			choose_named(catalog, group, is_whole);
		else
			count = find_bottleneck_groups(catalog, names->items[i], places);
		for (size_t place = 0; place < count; place++)
			choose_named(catalog, &catalog->groups[places[place]], true);
	}
	while ((group = find_most_useful(catalog, names)))
		choose(catalog, group);
	/* "all" alone is for the overview. */
	if (!catalog->chosen_count && is_whole && catalog->sampling == XT_TIME_BASED &&
	    xt_bottleneck_groups(catalog, places))
		choose_named(catalog, &catalog->groups[*places], true);
	for (group = catalog->groups; group < catalog->groups + catalog->count; group++) {
		for (size_t i = 0; group->turn && i < names->count; i++) {
			struct xt_metric *metric = find_metric(group, names->items[i]);

			if (metric)
				metric->is_wanted = true;
		}
	}
}

void xt_catalogs_describe_unknown(const struct xt_catalog *catalogs, size_t count, const char *name,
				  char *text, size_t size)
{
	struct xt_nearest nearest = {.wanted = name};

	for (const struct xt_catalog *catalog = catalogs; catalog < catalogs + count; catalog++) {
		if (catalog->sampling == XT_EVENT_BASED)
			xt_nearest_offer(&nearest, XT_BOTTLENECKS_WORD);
		for (size_t i = 0; i < catalog->count; i++) {
			const struct xt_metric_group *group = &catalog->groups[i];

			xt_nearest_offer(&nearest, group->properties.name);
			if (xt_metric_group_samples_stalls(group))
				xt_nearest_offer(&nearest, XT_STALLS_WORD);
			for (uint32_t metric = 0; metric < group->properties.metricCount; metric++)
				xt_nearest_offer(&nearest, group->metrics[metric].properties.name);
		}
	}
	xt_append(text, size, "%s\"%.100s\"", *text ? ", " : "", name);
	xt_nearest_append(&nearest, text, size);
}
