/* The metric groups that the report's `bottlenecks` table is made from. */
#pragma once

#include "common/metrics/catalog.h"

/* In XPUTRACE_METRICS, those groups of each GPU model. */
#define XT_BOTTLENECKS_WORD "bottlenecks"

enum { XT_BOTTLENECK_GROUP_LIMIT = 3 };

/* Gives their places in the catalog, and returns how many there are: 0 if the model has none. The first is
 * enough for a verdict, and each further one adds less than the one before it. */
size_t xt_bottleneck_groups(const struct xt_catalog *catalog, size_t places[XT_BOTTLENECK_GROUP_LIMIT]);
