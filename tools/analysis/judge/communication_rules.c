/* The finding "communication", from the table of that name. */
#include "common/text.h"
#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

enum { LEAST_NS = 1000000, COSTLY_PERCENT = 25, EVIDENCE_SIZE = 2048 };

struct rank {
	const json_t *row;
	int64_t least_waiting_ns, most_waiting_ns;
};

static const char *shown(const json_t *row, const char *key, struct xt_shown *text)
{
	*text = xt_show_ns(xt_get_integer(row, key));
	return text->text;
}

#define SHOWN(row, key) shown(row, key, &(struct xt_shown){""})

static bool is_split(const json_t *row)
{
	return json_is_integer(json_object_get(row, "waiting_ns"));
}

static int by_least_waiting(const void *a, const void *b)
{
	return XT_ORDER(((const struct rank *)a)->least_waiting_ns,
			((const struct rank *)b)->least_waiting_ns);
}

static void tell_late_rank(char *evidence, const json_t *late, const struct rank *median, size_t count)
{
	xt_append(evidence, EVIDENCE_SIZE, "Rank %d on %s comes last.", (int)xt_get_integer(late, "rank"),
		  xt_get_text(late, "host"));
	if (is_split(late))
		xt_append(evidence, EVIDENCE_SIZE,
			  " It waits for other ranks for %s, and the median of %zu ranks for %s.",
			  SHOWN(late, "waiting_ns"), count, SHOWN(median->row, "waiting_ns"));
	else
		xt_append(evidence, EVIDENCE_SIZE,
			  " It communicates for %s, and the median of %zu ranks for %s.",
			  SHOWN(late, "total_ns"), count, SHOWN(median->row, "total_ns"));
}

static const char *next_step_for(const char *late_in)
{
	if (strcmp(late_in, "host code") == 0)
		return "Look at that rank's share of the work, its input and its cores. Ranges around the "
		       "host's code narrow it down.";
	return "Run `xputrace diff` on its trace and another rank's, to see whether it has more work or is "
	       "slower at the same.";
}

/* A straggler that the finding names is the same thing, told with less evidence. */
static void replace_straggler(json_t *report, const json_t *late)
{
	json_t *findings = json_object_get(report, "findings"), *finding, *rank;

	for (XT_EACH_ROW(finding, findings)) {
		for (XT_EACH_ROW(rank, json_object_get(finding, "ranks"))) {
			if (json_equal(rank, json_object_get(late, "rank"))) {
				json_array_remove(findings, finding_index);
				return;
			}
		}
	}
}

static json_t *add_late_finding(json_t *report, const json_t *late, const struct rank *median, size_t count,
				int64_t at_stake_ns)
{
	const char *late_in = xt_get_text(late, "late_in"),
		   *range = json_string_value(json_object_get(late, "range"));
	char evidence[EVIDENCE_SIZE] = "";

	tell_late_rank(evidence, late, median, count);
	if (*late_in)
		xt_append(evidence, sizeof evidence, " It spends %s more than the others in %s%s%s.",
			  SHOWN(late, "excess_ns"), late_in, range ? ", in range " : "",
			  xt_sentence_name(report, range ?: "").text);
	return xt_add_finding(report, "communication", "Ranks wait for a late rank", at_stake_ns,
			      xt_sprintf("%s", evidence), next_step_for(late_in));
}

static void name_late_ranks(json_t *report, json_t *finding, json_t *list, const json_t *late,
			    struct xt_pace *pace)
{
	struct xt_cost_total place = {.places[XT_PLACE_RANGE] =
					      (char *)json_string_value(json_object_get(late, "range"))};
	size_t more = json_array_size(list) - 1;
	char *who = xt_sprintf(more ? "rank %d and %zu more" : "rank %d", (int)xt_get_integer(late, "rank"),
			       more);
	struct xt_table named = {0};
	const json_t *rank;

	xt_locate_finding(finding, report, &place, NULL, who);
	xt_set(finding, "ranks", list);
	for (XT_EACH_ROW(rank, list))
		xt_must(xt_table_get(&named, &(int){(int)json_integer_value(rank)}, sizeof(int), 0));
	for (size_t i = 0; i < pace->count; i++)
		pace->runners[i].straggles |=
			!!xt_table_find(&named, &pace->runners[i].process->origin.rank, sizeof(int));
	xt_table_free(&named, NULL);
	free(who);
}

/* Those who wait for a rank that is itself waiting pass the delay on. So the cause is the rank that others
 * wait for although it hardly waits, and the fix saves what the median rank waits longer. The ranks are in
 * order. */
static void find_late_rank(json_t *report, struct xt_pace *pace, const struct rank *ranks, size_t count)
{
	const struct rank *median = &ranks[count / 2], *late = NULL;
	int64_t least = XT_VALUE_LIMIT, caused_ns = 0;

	for (size_t i = 0; i < count; i++)
		if (!is_split(ranks[i].row) || xt_get_integer(ranks[i].row, "caused_ns"))
			least = xt_min(least, ranks[i].most_waiting_ns);

	int64_t excess = median->least_waiting_ns - least, limit = least + excess / 4;

	for (const struct rank *rank = ranks; rank < ranks + count && excess > 0; rank++) {
		if (rank->most_waiting_ns > limit)
			continue;
		caused_ns = xt_sum(caused_ns,
				   is_split(rank->row) ? xt_get_integer(rank->row, "caused_ns") : excess);
		if (!late || xt_get_integer(rank->row, "caused_ns") > xt_get_integer(late->row, "caused_ns"))
			late = rank;
	}

	if (!late)
		return;

	/* A rank that is slow within its communication has nothing else to make shorter. */
	int64_t elsewhere_ns =
		xt_max(xt_get_integer(median->row, "total_ns") - xt_get_integer(late->row, "total_ns"),
		       xt_get_integer(late->row, "excess_ns"));
	int64_t at_stake_ns = xt_min(xt_min(excess, caused_ns), elsewhere_ns);

	if (at_stake_ns < LEAST_NS || !xt_is_notable(report, at_stake_ns))
		return;

	json_t *list = xt_must(json_pack("[O]", json_object_get(late->row, "rank")));

	for (const struct rank *rank = ranks; rank < ranks + count; rank++)
		if (rank != late && rank->most_waiting_ns <= limit &&
		    (!is_split(rank->row) ||
		     xt_get_integer(rank->row, "total_ns") >= xt_get_integer(late->row, "total_ns") / 4))
			json_array_append(list, json_object_get(rank->row, "rank"));
	replace_straggler(report, late->row);
	name_late_ranks(report, add_late_finding(report, late->row, median, count, at_stake_ns), list,
			late->row, pace);
}

static int64_t exposed_ns(const json_t *row)
{
	return xt_get_integer(row, "total_ns") - xt_get_integer(row, "hidden_ns");
}

/* The job gains no more than the rank that communicates least. */
static void find_costly_communication(json_t *report, const struct xt_pace *pace, const struct rank *ranks,
				      size_t count)
{
	const json_t *row = ranks->row;

	for (size_t i = 1; i < count; i++)
		row = exposed_ns(ranks[i].row) < exposed_ns(row) ? ranks[i].row : row;
	if (exposed_ns(row) < LEAST_NS || xt_percent_of_recorded(report, exposed_ns(row)) < COSTLY_PERCENT)
		return;

	int64_t half = xt_get_integer(row, "total_ns") / 2;
	const char *next_step =
		"Send fewer and larger messages, and start them before device work that does not need them.";

	if (xt_get_integer(row, "waiting_ns") > half)
		next_step = "The ranks take turns at coming last. Even out each step's work, or synchronise "
			    "less often.";
	else if (xt_get_integer(row, "unknown_ns") > half)
		next_step =
			"Report on whole timelines of all ranks, to see whether they wait for one of them.";

	char evidence[EVIDENCE_SIZE] = "";

	xt_append(evidence, sizeof evidence,
		  "Every traced rank communicates for %s or more%s. Of rank %d's %s in all, %s is waiting "
		  "for other ranks and %s is transfer.",
		  xt_show_ns(exposed_ns(row)).text,
		  pace->setter->elapsed.work_end ? " while no kernel runs" : "",
		  (int)xt_get_integer(row, "rank"), SHOWN(row, "total_ns"), SHOWN(row, "waiting_ns"),
		  SHOWN(row, "transfer_ns"));

	if (xt_get_integer(row, "unknown_ns"))
		xt_append(evidence, sizeof evidence, " Another %s may be either.", SHOWN(row, "unknown_ns"));
	if (xt_get_integer(row, "hidden_ns"))
		xt_append(evidence, sizeof evidence, " Kernels hide %s.", SHOWN(row, "hidden_ns"));
	xt_add_finding(report, "communication", "Communication takes much of the time",
		       xt_min(exposed_ns(row), pace->elapsed_ns), xt_sprintf("%s", evidence), next_step);
}

void xt_find_communication_costs(json_t *report, struct xt_pace *pace)
{
	const json_t *rows = json_object_get(report, "communication"), *row, *process;
	struct rank *ranks = xt_must(calloc(json_array_size(rows) + 1, sizeof *ranks));
	bool has_mpi = json_array_size(json_object_get(report, "mpi"));
	bool has_only_totals = has_mpi && !json_is_true(json_object_get(report, "excerpt")) &&
			       !*xt_get_text(report, "missing_ranks");
	size_t count = 0;

	/* Without MPI, a straggler is the finding about collective kernels. */
	if (!has_mpi && json_array_size(json_object_get(report, "findings")))
		rows = NULL;
	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		has_only_totals &= json_is_true(json_object_get(process, "complete"));
	for (XT_EACH_ROW(row, rows))
		has_only_totals &= !is_split(row);
	for (XT_EACH_ROW(row, rows)) {
		int64_t waiting_ns = xt_get_integer(row, "waiting_ns"),
			unknown_ns = xt_get_integer(row, "unknown_ns");

		/* Of summaries, the differences between the ranks' totals stand for their waiting. */
		if (json_is_integer(json_object_get(row, "rank")))
			ranks[count++] = (struct rank){row, has_only_totals ? unknown_ns : waiting_ns,
						       waiting_ns + unknown_ns};
	}
	qsort(ranks, count, sizeof *ranks, by_least_waiting);
	if (count) {
		find_late_rank(report, pace, ranks, count);
		find_costly_communication(report, pace, ranks, count);
	}
	free(ranks);
}
