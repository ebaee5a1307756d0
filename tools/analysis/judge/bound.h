/* The rule that says what bounds a kernel, and the sentences that go with it. */
#pragma once

#include "tools/analysis/judge/rates.h"

enum { XT_VERDICT_TEXT_SIZE = 768 };

struct xt_bound {
	const char *name;
	double reached; /* percent of the nearest roof; NaN if the bound is unknown */
	char evidence[XT_VERDICT_TEXT_SIZE], next_step[XT_VERDICT_TEXT_SIZE];
	char figures[XT_VERDICT_TEXT_SIZE]; /* what the table's columns have no room for; may be empty */
};

void xt_bound_find(struct xt_bound *bound, const struct xt_rates *rates,
		   const struct xt_launch_totals *launches, const struct xt_family *family);
