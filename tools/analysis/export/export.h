/* Writes a merged timeline in one format. */
#pragma once

#include "tools/analysis/export/merge.h"

struct xt_destination {
	const char *path;
	const struct xt_inputs *inputs; /* which are never replaced */
	bool may_replace;
};

/* Each returns 0, or a negative errno after saying why. */

/* Trace format 1. */
int xt_export_json(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result);

/* Perfetto's protobuf. */
int xt_export_perfetto(const struct xt_plan *plan, const struct xt_destination *to,
		       struct xt_merge_result *result);

/* The tables of schema.h. */
int xt_export_sqlite(const struct xt_plan *plan, const struct xt_destination *to,
		     struct xt_merge_result *result);

/* A folder with an OTF2 archive, for Vampir and Scalasca. */
int xt_export_otf2(const struct xt_plan *plan, const struct xt_destination *to,
		   struct xt_merge_result *result);

/* A folder with a file for each rank, as torch.profiler writes them and Holistic Trace Analysis reads them.
 */
int xt_export_kineto(const struct xt_plan *plan, const struct xt_destination *to,
		     struct xt_merge_result *result);
