#include "tools/analysis/judge/finding.h"

#include <stdio.h>

#include "common/text.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/shorten.h"

int64_t xt_unrecorded_ns(const json_t *report)
{
	return xt_get_integer(json_array_get(json_object_get(report, "breakdown"), XT_PART_UNRECORDED),
			      "total_ns");
}

double xt_percent_of_recorded(const json_t *report, int64_t ns)
{
	return xt_percent(ns, xt_get_integer(report, "elapsed_ns") - xt_unrecorded_ns(report));
}

bool xt_is_notable(const json_t *report, int64_t ns)
{
	return xt_percent_of_recorded(report, ns) >= XT_NOTABLE_PERCENT;
}

json_t *xt_add_finding(json_t *report, const char *id, const char *title, int64_t at_stake_ns, char *evidence,
		       const char *next_step)
{
	json_t *row = xt_add_row(json_object_get(report, "findings"), "id", id);

	xt_set(row, "title", json_string(title));
	xt_set_integer(row, "at_stake_ns", at_stake_ns);
	xt_set_ratio(row, "percent", 100 * (double)at_stake_ns, xt_get_number(report, "elapsed_ns"));
	xt_locate_finding(row, report, NULL, NULL, NULL);
	xt_set(row, "evidence", xt_json_string(evidence));
	xt_set(row, "next_step", json_string(next_step));
	free(evidence);
	return row;
}

struct xt_label xt_sentence_name(const json_t *report, const char *name)
{
	json_t *valid = xt_json_string(name), *names = NULL;
	struct xt_label label;

	name = json_string_value(valid);
	if (xt_text_width(name) > XT_SENTENCE_NAME_WIDTH)
		names = xt_short_names(json_object_get(report, "kernels"), "name", XT_SENTENCE_NAME_WIDTH);

	char *shortened = xt_shorten(xt_short_name(names, name), XT_SENTENCE_NAME_WIDTH);

	snprintf(label.text, sizeof label.text, "%s", shortened);
	free(shortened);
	json_decref(names);
	json_decref(valid);
	return label;
}

void xt_locate_finding(json_t *finding, const json_t *report, const struct xt_cost_total *cost,
		       const char *name_lead, const char *who)
{
	const char *leads[XT_PLACE_KINDS] = {name_lead, "in range", "at"};
	char where[(XT_PLACE_KINDS + 1) * sizeof(struct xt_label)] = "";

	for (int kind = 0; cost && kind < XT_PLACE_KINDS; kind++)
		if (leads[kind] && cost->places[kind])
			xt_append(where, sizeof where, "%s%s %s", *where ? ", " : "", leads[kind],
				  xt_sentence_name(report, cost->places[kind]).text);
	if (who)
		xt_append(where, sizeof where, "%s%s", *where ? ", " : "", who);
	xt_set_text_or_null(finding, "where", *where ? where : NULL);
	xt_set_text_or_null(finding, "range", cost ? cost->places[XT_PLACE_RANGE] : NULL);
	xt_set_text_or_null(finding, "site", cost ? cost->places[XT_PLACE_SITE] : NULL);
}

/* Lists the ranks that have at least half as much to save as the worst, and returns the words for them. */
static char *name_the_affected(json_t *finding, const struct xt_pace *pace, const struct xt_runner *worst)
{
	const struct xt_origin *origin = &worst->process->origin;
	json_t *ranks = origin->rank >= 0 ? xt_set(finding, "ranks", json_array()) : NULL;
	size_t count = 0;

	for (const struct xt_runner *runner = pace->runners; runner < pace->runners + pace->count; runner++) {
		if (runner->saving_ns < worst->saving_ns - worst->saving_ns / 2)
			continue;
		count++;
		if (ranks && runner->process->origin.rank >= 0)
			json_array_append_new(ranks, json_integer(runner->process->origin.rank));
	}
	if (count == 1)
		return ranks || pace->count > 1
			       ? xt_sprintf("%s %s", ranks ? "on" : "in", xt_origin_label(origin).text)
			       : NULL;
	if (count == pace->count)
		return xt_sprintf("%s all %zu %s", ranks ? "on" : "in", count, ranks ? "ranks" : "processes");
	return xt_sprintf("%s %zu of %zu %s, such as %s", ranks ? "on" : "in", count, pace->count,
			  ranks ? "ranks" : "processes", xt_origin_label(origin).text);
}

/* The gaps around a command include its time in the queue, which may be another process's doing. */
static int64_t saving_of(const struct xt_runner *runner, const struct xt_rule *rule)
{
	bool includes_queueing = rule->cost == XT_COST_LAUNCH_GAPS || rule->cost == XT_COST_SMALL_COPIES ||
				 rule->cost == XT_COST_PAGEABLE_COPIES;
	int64_t queued_ns = xt_min(runner->sharing_ns, runner->process->elapsed.costs[XT_COST_QUEUEING].ns);

	return xt_max(rule->saving(runner->process) - (includes_queueing ? queued_ns : 0), 0);
}

json_t *xt_apply_rule(json_t *report, struct xt_pace *pace, const struct xt_rule *rule)
{
	for (size_t i = 0; rule->saving && i < pace->count; i++)
		pace->runners[i].saving_ns = saving_of(&pace->runners[i], rule);

	struct xt_stake stake = xt_pace_stake(pace);

	if (!xt_is_notable(report, stake.ns))
		return NULL;

	const struct xt_process *process = stake.worst->process;
	json_t *finding = xt_add_finding(report, rule->id, rule->title, stake.ns,
					 rule->evidence ? rule->evidence(report, process)
							: xt_sprintf("%s", rule->fixed_evidence),
					 rule->next_step);
	char *who = name_the_affected(finding, pace, stake.worst);

	xt_locate_finding(finding, report, rule->cost < XT_COSTS ? &process->elapsed.costs[rule->cost] : NULL,
			  rule->name_lead, who);
	free(who);
	return finding;
}
