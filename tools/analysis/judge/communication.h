#pragma once

#include "tools/analysis/job.h"
#include "tools/analysis/support/rows.h"

/* Adds the waiting to the table "mpi", and adds "communication", "traffic" and the notes on them. */
void xt_report_add_communication(json_t *report, const struct xt_job *job);
