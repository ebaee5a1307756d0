#include "tools/analysis/judge/compare.h"

#include <math.h>

#include "common/text.h"
#include "tools/analysis/judge/causes.h"
#include "tools/analysis/judge/finding.h"
#include "tools/analysis/support/short_names.h"
#include "tools/analysis/support/units.h"

enum { STANDARD_ERRORS = 3, NOTABLE_PERCENT = 1 };

/* Host times vary from run to run by more than one run shows, as they depend on the scheduler and the caches.
 */
static const struct table_rule {
	const char *key;
	double noise_factor, least_noise_ns;
	bool is_host;
} rules[] =
	{
		{"kernels", 1, 1e3, false},
		{"copies", 2, 1e4, false},
		{"calls", 5, 1e6, true},
		{"mpi", 5, 1e6, true},
},
  elapsed_rule = {"elapsed", 5, 1e7, true};

struct side {
	int64_t count, total_ns;
	double variance;
};

static void add_to_side(struct side *side, const json_t *row)
{
	side->count = xt_sum(side->count, xt_get_integer(row, "count"));
	side->total_ns = xt_sum(side->total_ns, xt_get_integer(row, "total_ns"));
	side->variance += pow(xt_get_number(row, "total_error_ns"), 2);
}

static json_t *add_change(json_t *rows, const char *name, struct side before, struct side after,
			  const struct table_rule *rule, const struct xt_tolerance *tolerance)
{
	json_t *row = xt_add_row(rows, "name", name);
	int64_t change = after.total_ns - before.total_ns;
	double noise =
		fmax(STANDARD_ERRORS * sqrt(before.variance + after.variance),
		     fmax(rule->noise_factor * tolerance->noise_percent / 100 * (double)before.total_ns,
			  rule->least_noise_ns));

	xt_set(row, "verdict",
	       json_string(!before.count && after.count    ? "added"
			   : before.count && !after.count  ? "removed"
			   : fabs((double)change) <= noise ? "same"
			   : change > 0                    ? "slower"
							   : "faster"));
	xt_set_integer(row, "before_count", before.count);
	xt_set_integer(row, "after_count", after.count);
	xt_set_integer(row, "before_ns", before.total_ns);
	xt_set_integer(row, "after_ns", after.total_ns);
	xt_set_integer(row, "change_ns", change);
	xt_set_ratio(row, "change_percent", 100 * (double)change, (double)before.total_ns);
	xt_set_integer(row, "noise_ns", (int64_t)fmin(noise, (double)XT_VALUE_LIMIT));
	return row;
}

/* An object that holds, under each name of either table, the pair of its rows. */
static json_t *pair_rows(const json_t *before, const json_t *after)
{
	json_t *pairs = xt_must(json_object()), *row;

	for (XT_EACH_ROW(row, before))
		xt_set(pairs, xt_get_text(row, "name"), json_pack("[On]", row));
	for (XT_EACH_ROW(row, after)) {
		const char *name = xt_get_text(row, "name");

		json_array_set(json_object_get(pairs, name) ?: xt_set(pairs, name, json_pack("[nn]")), 1,
			       row);
	}
	return pairs;
}

static void judge(json_t *diff, const json_t *row, const char *kind, const char *name,
		  const struct xt_tolerance *tolerance)
{
	double change = xt_get_number(row, "change_ns");

	if (change > xt_get_number(row, "noise_ns") &&
	    change > tolerance->failing_percent / 100 * xt_get_number(row, "before_ns"))
		xt_add_sentence(diff, "failures",
				xt_sprintf("%s%s went from %s to %s, which is more than %g%% slower.", kind,
					   name, xt_show_ns(xt_get_integer(row, "before_ns")).text,
					   xt_show_ns(xt_get_integer(row, "after_ns")).text,
					   tolerance->failing_percent));
}

/* A new name may be an old one renamed, so it fails only through the total. */
static void judge_table(json_t *diff, const json_t *rows, const json_t *total,
			const struct xt_tolerance *tolerance)
{
	json_t *names = xt_short_names(rows, "name", XT_SENTENCE_NAME_WIDTH), *row;

	judge(diff, total, "Time in ", xt_get_text(total, "name"), tolerance);
	for (XT_EACH_ROW(row, rows))
		if (xt_get_integer(row, "before_count") &&
		    100 * xt_get_number(row, "after_ns") >=
			    NOTABLE_PERCENT * xt_get_number(total, "after_ns"))
			judge(diff, row, "", xt_get_text(names, xt_get_text(row, "name")), tolerance);
	json_decref(names);
}

/* Changes beyond the noise come first, the largest leading. */
static void order_changes(json_t *rows)
{
	json_t *row;

	for (XT_EACH_ROW(row, rows))
		xt_set_integer(row, "significant", strcmp(xt_get_text(row, "verdict"), "same") != 0);
	xt_sort_rows(rows, "change_ns");
	xt_sort_rows(rows, "significant");
	for (XT_EACH_ROW(row, rows))
		json_object_del(row, "significant");
}

static void compare_table(json_t *diff, const json_t *before, const json_t *after,
			  const struct table_rule *rule, const struct xt_tolerance *tolerance)
{
	json_t *pairs = pair_rows(json_object_get(before, rule->key), json_object_get(after, rule->key)),
	       *pair;
	json_t *rows = xt_set(diff, rule->key, json_array()), *totals = json_object_get(diff, "totals");
	struct side sums[2] = {0};
	const char *name;

	for (XT_EACH_MEMBER(name, pair, pairs)) {
		struct side sides[2] = {0};

		for (size_t i = 0; i < 2; i++) {
			add_to_side(&sides[i], json_array_get(pair, i));
			add_to_side(&sums[i], json_array_get(pair, i));
		}
		add_change(rows, name, sides[0], sides[1], rule, tolerance);
	}
	json_decref(pairs);
	order_changes(rows);
	if (!json_array_size(rows) && strcmp(rule->key, "mpi") == 0)
		return;

	json_t *total = add_change(totals, rule->key, sums[0], sums[1], rule, tolerance);

	if (tolerance->failing_percent >= 0 && (!rule->is_host || tolerance->calls_can_fail))
		judge_table(diff, rows, total, tolerance);
}

/* A run lasts as long as its longest process. */
static struct side elapsed_of(const json_t *report)
{
	struct side side = {.count = 1};
	const json_t *process;

	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		side.total_ns = xt_max(side.total_ns, xt_get_integer(process, "span_ns"));
	return side;
}

static bool is_set(const json_t *report, const char *key)
{
	return json_is_true(json_object_get(report, key));
}

static bool has_rows(const json_t *report, const char *key)
{
	return json_array_size(json_object_get(report, key));
}

static void remark(json_t *diff, bool applies, bool fails, const char *sentence)
{
	if (applies)
		xt_add_sentence(diff, fails ? "failures" : "notes", xt_sprintf("%s", sentence));
}

/* What could hide a slowdown fails: a run that crashed would otherwise pass as fast. Two excerpts are taken
 * to be of the same part of the program. */
static void add_doubts(json_t *diff, const json_t *before, const json_t *after, bool can_fail)
{
	bool was_excerpt = is_set(before, "excerpt"), is_excerpt = is_set(after, "excerpt");
	bool was_simulated = is_set(before, "simulated"), is_simulated = is_set(after, "simulated");

	remark(diff, was_simulated && !is_simulated, false, "Only the first run is simulated.");
	remark(diff, is_simulated && !was_simulated, can_fail, "Only the second run is simulated.");
	remark(diff, !is_set(before, "complete"), false,
	       "The first run's trace is incomplete, so its totals may be too low.");
	remark(diff, !is_set(after, "complete"), can_fail,
	       "The second run's trace is incomplete, so its totals may be too low.");
	remark(diff, was_excerpt && !is_excerpt, false,
	       "Only the first run's trace is an excerpt, so its totals may be too low.");
	remark(diff, is_excerpt && !was_excerpt, can_fail,
	       "Only the second run's trace is an excerpt, so its totals may be too low.");
	remark(diff, was_excerpt && is_excerpt, false,
	       "Both traces are excerpts, and compare only if they cover the same work.");
	remark(diff,
	       !has_rows(after, "kernels") && (has_rows(before, "kernels") || !has_rows(after, "copies")),
	       can_fail, "The second run's trace holds no kernels, so there is nothing to judge it by.");
	remark(diff, is_set(before, "overflowed") || is_set(after, "overflowed"), can_fail,
	       "A run has too many names or shapes to compare each, so a change may go unseen.");
}

json_t *xt_compare(const json_t *before, const json_t *after, const struct xt_tolerance *tolerance)
{
	json_t *diff = xt_must(json_pack("{s:b, s:[], s:[], s:[]}", "simulated",
					 is_set(before, "simulated") || is_set(after, "simulated"), "notes",
					 "failures", "totals"));
	bool can_fail = tolerance->failing_percent >= 0;

	add_doubts(diff, before, after, can_fail);
	for (size_t i = 0; i < XT_COUNT(rules); i++)
		compare_table(diff, before, after, &rules[i], tolerance);
	xt_diff_add_causes(diff, before, after, tolerance->noise_percent);

	json_t *elapsed = add_change(json_object_get(diff, "totals"), elapsed_rule.key, elapsed_of(before),
				     elapsed_of(after), &elapsed_rule, tolerance);

	if (can_fail && !tolerance->ignores_elapsed)
		judge(diff, elapsed, "", "The elapsed time", tolerance);
	return diff;
}
