/* A job as the JSON document that `report --json` prints, and that every other form is drawn from. */
#pragma once

#include "tools/analysis/job.h"
#include "tools/analysis/support/rows.h"

json_t *xt_report_build(const struct xt_job *job);
