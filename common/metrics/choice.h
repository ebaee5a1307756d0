/* The choice among a device's groups and metrics that a list of names makes. */
#pragma once

#include "common/metrics/catalog.h"

/* Whether this names one of its groups or metrics. "stalls" names the group that samples stalls, and
 * "bottlenecks" and "all" count where they mean something. */
bool xt_catalog_has(const struct xt_catalog *catalog, const char *name);

/* Chooses the groups that are named, in that order, and few further ones that hold the metrics that are
 * named. Marks the metrics to report in each. Unknown names are passed over. */
void xt_catalog_choose(struct xt_catalog *catalog, const struct xt_words *names);

/* Appends an unknown name, in quotes and with the nearest that the catalogs have, to a list of them. */
void xt_catalogs_describe_unknown(const struct xt_catalog *catalogs, size_t count, const char *name,
				  char *text, size_t size);
