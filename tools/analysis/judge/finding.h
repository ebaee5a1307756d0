/* What every rule that finds something uses. */
#pragma once

#include "tools/analysis/support/rows.h"

/* How wide a name may be in a sentence. */
enum { XT_SENTENCE_NAME_WIDTH = 60 };

/* Takes over `evidence`, and returns the finding. */
static inline json_t *xt_add_finding(json_t *report, const char *id, const char *title, int64_t at_stake_ns,
				     char *evidence, const char *next_step)
{
	json_t *row = xt_add_row(json_object_get(report, "findings"), "id", id);

	xt_set(row, "title", json_string(title));
	xt_set_integer(row, "at_stake_ns", at_stake_ns);
	xt_set(row, "evidence", xt_json_string(evidence));
	xt_set(row, "next_step", json_string(next_step));
	free(evidence);
	return row;
}

static inline double xt_percent(int64_t part, int64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}
