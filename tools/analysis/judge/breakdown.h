/* The report's account of the elapsed time: its parts, the steps and the longest gaps. */
#pragma once

#include "tools/analysis/judge/pace.h"
#include "tools/analysis/support/rows.h"

void xt_report_add_breakdown(json_t *report, const struct xt_pace *pace);

/* As a sentence names it. */
const char *xt_part_phrase(const struct xt_process *process, enum xt_part part);

/* What the host was in during a gap: a call, or else a phrase. */
const char *xt_gap_occupation(const struct xt_gap *gap);
