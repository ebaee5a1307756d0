/* `xputrace export --format summary` */
#pragma once

#include "tools/analysis/export/export.h"

/* Under a launcher with several ranks, writes this rank's share of the inputs into the folder `to->path`.
 * Returns 0, or a negative errno after saying why. */
int xt_export_summary(const struct xt_destination *to, bool as_json);
