/* Processes that behave alike, which the report gives one row. */
#pragma once

#include "tools/analysis/support/rows.h"
#include "tools/analysis/tally/profile.h"

/* Beyond this many processes, a table with rows for each process has only those that stand for a group. */
enum { XT_LISTED_PROCESSES = 10000 };

enum { XT_GROUP_LIMIT = 16 };

struct xt_groups {
	uint8_t *of; /* for each process of the profile */
	size_t count;
	size_t longest[XT_GROUP_LIMIT]; /* each group's process that was traced for longest */
};

/* The caller frees `of`. */
struct xt_groups xt_group_processes(const struct xt_profile *profile);

/* Whether the process has rows of its own. */
static inline bool xt_groups_list(const struct xt_groups *groups, const struct xt_profile *profile,
				  size_t index)
{
	return profile->process_count <= XT_LISTED_PROCESSES || groups->longest[groups->of[index]] == index;
}

void xt_report_add_groups(json_t *report, const struct xt_profile *profile, const struct xt_groups *groups);
