/* The parts of the HTML report. It has no scripts and loads nothing. */
#pragma once

#include "tools/analysis/render.h"

/* Text for an element or a quoted attribute, shortened to `width` characters unless that is 0. */
void xt_html_text(FILE *stream, const char *text, size_t width);

/* Each draws one titled chart, or nothing if it has no data. */
void xt_chart_activity(FILE *stream, const struct xt_profile *profile);
void xt_chart_kernels(FILE *stream, const json_t *report);
void xt_chart_balance(FILE *stream, const json_t *report);
