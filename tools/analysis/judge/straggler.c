#include "tools/analysis/judge/straggler.h"

#include "tools/analysis/judge/finding.h"
#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/support/units.h"

enum { LEAST_NS = 1000000, WORKING_PERCENT = 20, WAITING_PERCENT = 5 };

struct rank {
	const struct xt_process *process;
	struct xt_process_load load;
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

/* The ranks are in order, the worst first. The finding lists that one and those nearly as bad. */
static void add_finding(json_t *report, const struct rank *ranks, size_t count, int64_t at_stake_ns,
			char *evidence, const char *next_step)
{
	json_t *list = xt_set(
		xt_add_finding(report, "straggler", "A rank straggles", at_stake_ns, evidence, next_step),
		"ranks", json_array());

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer(ranks[i].process->origin.rank));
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

	if (excess < LEAST_NS || xt_percent(excess, xt_process_span(median->process)) < WAITING_PERCENT)
		return false;
	while (ranks[late].load.collective_ns - least < excess / 4)
		late++;
	add_finding(report, ranks, late, excess,
		    xt_sprintf("Rank %d on %s comes last to collectives. It spends %s in them, while the "
			       "median of %zu "
			       "ranks waits there for %s. Its device works for %s otherwise, and that rank's "
			       "for %s.",
			       ranks->process->origin.rank, ranks->process->origin.host,
			       xt_show_ns(least).text, count, xt_show_ns(median->load.collective_ns).text,
			       xt_show_ns(ranks->load.working_ns).text,
			       xt_show_ns(median->load.working_ns).text),
		    "If its device works no longer, its host is late: look at its input and its cores. "
		    "Otherwise run "
		    "`xputrace diff` on its trace and another rank's.");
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
		    "Run `xputrace diff` on its trace and another rank's, to see whether it has more work or "
		    "slower kernels.");
}

/* Ranks whose trace is cut short, or that use no device, would make the rest look slow. */
void xt_find_straggler(json_t *report, const struct xt_profile *profile)
{
	struct rank *ranks = xt_must(calloc(profile->process_count + 1, sizeof *ranks));
	size_t count = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		struct rank rank = {process, xt_process_load(process)};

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
