/* The HTML report's charts, as inline SVG. Each has labels on the left and a plot on the right. */
#pragma once

#include "tools/analysis/present/sections.h"
#include "tools/analysis/tally/profile.h"

/* Each draws one titled chart, or nothing if it has no data. */
void xt_chart_activity(FILE *stream, const struct xt_profile *profile);
void xt_chart_kernels(FILE *stream, const json_t *report);
void xt_chart_balance(FILE *stream, const json_t *report);
