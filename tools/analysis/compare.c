#include "tools/analysis/compare.h"

#include <math.h>

#include "common/text.h"
#include "tools/analysis/shorten.h"
#include "tools/analysis/units.h"

enum { STANDARD_ERRORS = 3, NOTABLE_PERCENT = 1, NAME_WIDTH = 60 };

/* Host times vary from run to run by more than one run shows, as they depend on the scheduler and the caches.
 */
static const struct table_rule {
	const char *key;
	double noise_factor, least_noise_ns;
	bool is_host;
} rules[] = {
	{"kernels", 1, 1e3, false},
	{"copies", 2, 1e4, false},
	{"calls", 5, 1e6, true},
};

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

static void add_change(json_t *rows, const char *name, struct side before, struct side after,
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

static void add_sentence(json_t *diff, const char *key, char *sentence)
{
	json_array_append_new(json_object_get(diff, key), xt_json_string(sentence));
	free(sentence);
}

static void judge(json_t *diff, const json_t *row, const char *kind, const struct xt_tolerance *tolerance)
{
	double change = xt_get_number(row, "change_ns");

	if (change <= xt_get_number(row, "noise_ns") ||
	    change <= tolerance->failing_percent / 100 * xt_get_number(row, "before_ns"))
		return;

	char *name = xt_shorten(xt_get_text(row, "name"), NAME_WIDTH);

	add_sentence(diff, "failures",
		     xt_sprintf("%s%s went from %s to %s, which is more than %g%% slower.", kind, name,
				xt_show_ns(xt_get_integer(row, "before_ns")).text,
				xt_show_ns(xt_get_integer(row, "after_ns")).text,
				tolerance->failing_percent));
	free(name);
}

/* A new name may be an old one renamed, so it fails only through the total. */
static void judge_table(json_t *diff, const json_t *rows, const json_t *total,
			const struct xt_tolerance *tolerance)
{
	const json_t *row;

	judge(diff, total, "Time in ", tolerance);
	for (XT_EACH_ROW(row, rows))
		if (xt_get_integer(row, "before_count") &&
		    100 * xt_get_number(row, "after_ns") >=
			    NOTABLE_PERCENT * xt_get_number(total, "after_ns"))
			judge(diff, row, "", tolerance);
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
	add_change(totals, rule->key, sums[0], sums[1], rule, tolerance);
	if (tolerance->failing_percent >= 0 && (!rule->is_host || tolerance->calls_can_fail))
		judge_table(diff, rows, json_array_get(totals, json_array_size(totals) - 1), tolerance);
}

/* Two excerpts are taken to be of the same part of the program. */
static void note_excerpts(json_t *diff, const json_t *before, const json_t *after, bool can_fail)
{
	bool was_excerpt = json_is_true(json_object_get(before, "excerpt"));
	bool is_excerpt = json_is_true(json_object_get(after, "excerpt"));

	if (was_excerpt != is_excerpt)
		add_sentence(
			diff, is_excerpt && can_fail ? "failures" : "notes",
			xt_sprintf("Only the %s run's trace is an excerpt, so its totals may be too low.",
				   is_excerpt ? "second" : "first"));
	else if (is_excerpt)
		add_sentence(
			diff, "notes",
			xt_sprintf(
				"Both traces are excerpts, and compare only if they cover the same work."));
}

json_t *xt_compare(const json_t *before, const json_t *after, const struct xt_tolerance *tolerance)
{
	bool was_simulated = json_is_true(json_object_get(before, "simulated"));
	bool is_simulated = json_is_true(json_object_get(after, "simulated"));
	json_t *diff = xt_must(json_pack("{s:b, s:[], s:[], s:[]}", "simulated",
					 was_simulated || is_simulated, "notes", "failures", "totals"));

	if (was_simulated != is_simulated)
		add_sentence(diff, "notes",
			     xt_sprintf("Only the %s run is simulated.", is_simulated ? "second" : "first"));
	if (!json_is_true(json_object_get(before, "complete")))
		add_sentence(
			diff, "notes",
			xt_sprintf("The first run's trace is incomplete, so its totals may be too low."));
	/* A run that crashed would otherwise pass as fast. */
	if (!json_is_true(json_object_get(after, "complete")))
		add_sentence(
			diff, tolerance->failing_percent < 0 ? "notes" : "failures",
			xt_sprintf("The second run's trace is incomplete, so its totals may be too low."));
	note_excerpts(diff, before, after, tolerance->failing_percent >= 0);
	for (size_t i = 0; i < XT_COUNT(rules); i++)
		compare_table(diff, before, after, &rules[i], tolerance);
	return diff;
}
