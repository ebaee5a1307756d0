#include "common/metrics/bottleneck_groups.h"

#include <string.h>

static bool has_metric(const struct xt_metric_group *group, const char *name)
{
	for (uint32_t i = 0; i < group->properties.metricCount; i++)
		if (strcmp(group->metrics[i].properties.name, name) == 0)
			return true;
	return false;
}

/* A custom group comes first in a catalog, and is no stand-in for one of Intel's. */
static size_t find_group(const struct xt_catalog *catalog, const char *name, const char *metric)
{
	size_t found = catalog->count;

	for (size_t i = 0; i < catalog->count; i++)
		if ((!name || strcmp(catalog->groups[i].properties.name, name) == 0) &&
		    (!metric || has_metric(&catalog->groups[i], metric)))
			found = i;
	return found;
}

/* By docs/metric_info_*.tsv of Intel's Metrics Discovery:
 *
 * Family                    Overview         Operations by precision   Bank conflicts
 * Max                       ComputeBasic     VectorEngine138, Ext1000  L1ProfileSlmBankConflicts
 * Battlemage, Lunar Lake    ComputeBasic     VectorEngineProfile       in the overview
 * Alchemist, Meteor Lake    ComputeOverview  VectorEngine39, Ext1005   L1ProfileSlmBankConflicts
 * Tiger Lake, Alder Lake    ComputeBasic     none                      none
 *
 * The second column differs even within a family, so that group is found by what it holds. */
size_t xt_bottleneck_groups(const struct xt_catalog *catalog, size_t places[XT_BOTTLENECK_GROUP_LIMIT])
{
	size_t overview = find_group(catalog, "ComputeOverview", NULL), count = 0;

	if (overview == catalog->count)
		overview = find_group(catalog, "ComputeBasic", NULL);
	if (overview == catalog->count)
		return 0;
	places[count++] = overview;

	size_t precisions = find_group(catalog, NULL, "XVE_INST_EXECUTED_FP32");
	size_t conflicts = find_group(catalog, "L1ProfileSlmBankConflicts", NULL);

	if (precisions < catalog->count && precisions != overview)
		places[count++] = precisions;
	if (conflicts < catalog->count)
		places[count++] = conflicts;
	return count;
}
