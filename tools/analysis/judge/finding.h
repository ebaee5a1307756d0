/* What every rule that finds something uses. */
#pragma once

#include "tools/analysis/judge/pace.h"
#include "tools/analysis/support/rows.h"

/* How wide a name may be in a sentence. */
enum { XT_SENTENCE_NAME_WIDTH = 60 };

/* A finding is dropped unless this much of the recorded time is at stake. */
enum { XT_NOTABLE_PERCENT = 5 };

/* Of a report that has its breakdown. */
int64_t xt_unrecorded_ns(const json_t *report);

/* Rules judge by this, so that time that was not recorded does not make a cost look small. */
double xt_percent_of_recorded(const json_t *report, int64_t ns);

/* Whether this much is worth a finding. */
bool xt_is_notable(const json_t *report, int64_t ns);

/* `at_stake_ns` is the most elapsed time that a fix could save. Takes over `evidence`, and returns the
 * finding. */
json_t *xt_add_finding(json_t *report, const char *id, const char *title, int64_t at_stake_ns, char *evidence,
		       const char *next_step);

/* A finding about something that each process may have on its own. */
struct xt_rule {
	const char *id, *title, *next_step;
	enum xt_cost cost;     /* whose places say where it is, or XT_COSTS */
	const char *name_lead; /* the words before that cost's kernel or copy; NULL leaves it out */
	/* What the fix would save a process that ran alone. If NULL, the runners hold that. */
	int64_t (*saving)(const struct xt_process *process);
	/* Tells of the process with the most to save. The caller frees it. */
	char *(*evidence)(const json_t *report, const struct xt_process *process);
	const char *fixed_evidence; /* if that is NULL */
};

/* Returns the finding, or NULL if there is none. */
json_t *xt_apply_rule(json_t *report, struct xt_pace *pace, const struct xt_rule *rule);

/* Sets a finding's `where`, `range` and `site`. `cost` and `who`, as in "on rank 3", may be NULL. */
void xt_locate_finding(json_t *finding, const json_t *report, const struct xt_cost_total *cost,
		       const char *name_lead, const char *who);

/* A name that fits in a sentence, and that no other kernel's is shortened to. */
struct xt_label xt_sentence_name(const json_t *report, const char *name);

static inline double xt_percent(int64_t part, int64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

static inline const char *xt_plural(int64_t count)
{
	return count == 1 ? "" : "s";
}
