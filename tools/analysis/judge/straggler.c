#include "tools/analysis/judge/breakdown.h"
#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

enum { LEAST_NS = 1000000, WORKING_PERCENT = 20 };

static const char compare_ranks[] = "Run `xputrace diff` on its trace and another rank's, to see whether it "
				    "has more work or slower kernels.";

struct rank {
	const struct xt_process *process;
	struct xt_process_load load;
	struct xt_runner *runner;
};

static int by_working_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct rank *)b)->load.working_ns, ((const struct rank *)a)->load.working_ns);
}

static int by_collective_time(const void *a, const void *b)
{
	return XT_ORDER(((const struct rank *)a)->load.collective_ns,
			((const struct rank *)b)->load.collective_ns);
}

/* The part of the elapsed time in which the rank is furthest ahead of the other. */
static enum xt_part largest_excess(const struct xt_elapsed *rank, const struct xt_elapsed *other)
{
	enum xt_part largest = XT_PART_DEVICE;

	for (int part = 0; part < XT_PART_COUNT; part++)
		if (rank->parts[part] - other->parts[part] > rank->parts[largest] - other->parts[largest])
			largest = part;
	return largest;
}

/* The ranks are in order, the worst first. The finding lists that one and those nearly as bad. */
static void add_finding(json_t *report, const struct rank *ranks, size_t count, int64_t at_stake_ns,
			char *evidence, const char *next_step)
{
	/* A rank that is late because it shares its device has that finding. */
	if (!xt_is_notable(report, at_stake_ns) || ranks->runner->sharing_ns > at_stake_ns / 2) {
		free(evidence);
		return;
	}

	json_t *finding =
		xt_add_finding(report, "straggler", "A rank straggles", at_stake_ns, evidence, next_step);
	json_t *list = xt_set(finding, "ranks", json_array());
	char *who = count == 1 ? xt_sprintf("rank %d", ranks->process->origin.rank)
			       : xt_sprintf("rank %d and %zu more", ranks->process->origin.rank, count - 1);

	xt_locate_finding(finding, report, NULL, NULL, who);
	free(who);
	for (size_t i = 0; i < count; i++) {
		json_array_append_new(list, json_integer(ranks[i].process->origin.rank));
		ranks[i].runner->straggles = true;
	}
}

/* A collective ends for all when the last rank arrives, so that rank spends the least time in it. */
static bool find_late_rank(json_t *report, struct rank *ranks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!ranks[i].load.collective_count ||
		    ranks[i].load.collective_count != ranks->load.collective_count)
			return false;
	qsort(ranks, count, sizeof *ranks, by_collective_time);

	const struct rank *median = &ranks[count / 2];
	int64_t least = ranks->load.collective_ns, excess = median->load.collective_ns - least;
	size_t late = 1;

	if (excess < LEAST_NS || !xt_is_notable(report, excess))
		return false;
	while (ranks[late].load.collective_ns - least < excess / 4)
		late++;

	const struct xt_process *process = ranks->process;
	enum xt_part part = largest_excess(&process->elapsed, &median->process->elapsed);

	add_finding(
		report, ranks, late, excess,
		xt_sprintf("Rank %d on %s comes last to collectives. It spends %s in them, while the median "
			   "of %zu "
			   "ranks waits there for %s. It differs most in %s: %s against that rank's %s.",
			   process->origin.rank, process->origin.host, xt_show_ns(least).text, count,
			   xt_show_ns(median->load.collective_ns).text, xt_part_phrase(process, part),
			   xt_show_ns(process->elapsed.parts[part]).text,
			   xt_show_ns(median->process->elapsed.parts[part]).text),
		part == XT_PART_DEVICE
			? compare_ranks
			: "Its host is late: look at its input and its cores, and run `xputrace report` on "
			  "its trace alone.");
	return true;
}

static void find_busy_rank(json_t *report, struct rank *ranks, size_t count)
{
	qsort(ranks, count, sizeof *ranks, by_working_time);

	int64_t most = ranks->load.working_ns, median = ranks[count / 2].load.working_ns,
		excess = most - median;
	size_t busy = 1;

	if (excess < LEAST_NS || xt_percent(excess, median) < WORKING_PERCENT)
		return;
	while (most - ranks[busy].load.working_ns < excess / 4)
		busy++;
	add_finding(report, ranks, busy, excess,
		    xt_sprintf("Rank %d on %s keeps its device busy for %s, %.0f%% above the median of %zu "
			       "ranks (%s).",
			       ranks->process->origin.rank, ranks->process->origin.host,
			       xt_show_ns(most).text, xt_percent(excess, median), count,
			       xt_show_ns(median).text),
		    compare_ranks);
}

/* Ranks whose trace is cut short, or that use no device, would make the rest look slow. */
void xt_find_straggler(json_t *report, struct xt_pace *pace)
{
	struct rank *ranks = xt_must(calloc(pace->count + 1, sizeof *ranks));
	size_t count = 0;

	for (size_t i = 0; i < pace->count; i++) {
		const struct xt_process *process = pace->runners[i].process;
		struct rank rank = {process, xt_process_load(process), &pace->runners[i]};

		if (process->origin.rank < 0 || !rank.load.busy_ns || !xt_process_ended_normally(process))
			continue;
		if (!count || ranks[count - 1].process->origin.rank != process->origin.rank)
			ranks[count++] = rank;
		else if (rank.load.busy_ns > ranks[count - 1].load.busy_ns)
			ranks[count - 1] = rank;
	}
	if (count > 1 && !find_late_rank(report, ranks, count))
		find_busy_rank(report, ranks, count);
	free(ranks);
}
