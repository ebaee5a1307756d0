/* The report as one page, which has no scripts and loads nothing. */
#pragma once

#include "tools/analysis/present/render.h"
#include "tools/analysis/tally/profile.h"

void xt_print_html(const struct xt_page *page, const json_t *report, const struct xt_profile *profile);
