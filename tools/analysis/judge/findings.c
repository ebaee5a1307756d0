#include "tools/analysis/judge/findings.h"

#include <inttypes.h>

#include "common/text.h"
#include "tools/analysis/judge/bottlenecks.h"
#include "tools/analysis/judge/breakdown.h"
#include "tools/analysis/judge/rules.h"
#include "tools/analysis/support/units.h"

enum { VERDICT_SIZE = 4096 };

static void keep_notable(json_t *report)
{
	json_t *findings = json_object_get(report, "findings");

	xt_sort_rows(findings, "at_stake_ns");
	for (size_t i = json_array_size(findings); i--;)
		if (!xt_is_notable(report, xt_get_integer(json_array_get(findings, i), "at_stake_ns")))
			json_array_remove(findings, i);
}

static void tell_kernels(char *verdict, const json_t *report, const struct xt_elapsed *elapsed)
{
	const json_t *kernel = json_array_get(json_object_get(report, "kernels"), 0), *row;
	const char *name = xt_get_text(kernel, "name");

	xt_append(verdict, VERDICT_SIZE, " %s takes %.0f%% of the kernels' time",
		  xt_sentence_name(report, name).text, xt_get_number(kernel, "percent"));
	for (XT_EACH_ROW(row, json_object_get(report, "bottlenecks"))) {
		if (strcmp(xt_get_text(row, "name"), name) != 0)
			continue;
		if (strcmp(xt_get_text(row, "bound"), "unknown") != 0)
			xt_append(verdict, VERDICT_SIZE, ", and is bound by %s", xt_get_text(row, "bound"));
		break;
	}
	xt_append(verdict, VERDICT_SIZE, ".");
	if (elapsed->costs[XT_COST_KERNELS].critical_ns < elapsed->costs[XT_COST_KERNELS].ns / 4)
		xt_append(verdict, VERDICT_SIZE,
			  " The host hardly waits for kernels, so making them faster would not shorten the "
			  "run.");
}

static void tell_largest_part(char *verdict, const json_t *report, const struct xt_process *process)
{
	const json_t *parts = json_object_get(report, "breakdown"), *row;
	size_t largest = 0;
	int64_t second_ns = 0;

	for (XT_EACH_ROW(row, parts))
		if (row_index != XT_PART_UNRECORDED &&
		    xt_get_integer(row, "total_ns") >
			    xt_get_integer(json_array_get(parts, largest), "total_ns"))
			largest = row_index;
	for (XT_EACH_ROW(row, parts))
		if (row_index != XT_PART_UNRECORDED && row_index != largest)
			second_ns = xt_max(second_ns, xt_get_integer(row, "total_ns"));

	int64_t stake_ns =
		xt_get_integer(json_array_get(json_object_get(report, "findings"), 0), "at_stake_ns");

	/* The first finding has said so if it is too large for any other part, and about most of this one. */
	if (stake_ns > xt_max(second_ns, xt_get_integer(json_array_get(parts, largest), "total_ns") / 4 * 3))
		return;
	xt_append(verdict, VERDICT_SIZE, " The largest %spart is %s, at %.0f%%.",
		  xt_unrecorded_ns(report) ? "recorded " : "", xt_part_phrase(process, largest),
		  xt_get_number(json_array_get(parts, largest), "percent"));
	if (largest == XT_PART_DEVICE)
		tell_kernels(verdict, report, &process->elapsed);
	if (largest == XT_PART_WAITING &&
	    process->elapsed.costs[XT_COST_QUEUEING].ns > process->elapsed.parts[largest] / 2)
		xt_append(verdict, VERDICT_SIZE, " Submitted work is slow to start, %s.",
			  process->origin.is_excerpt
				  ? "perhaps behind work that was not recorded"
				  : "as when another program uses the device or memory has to migrate");
}

static void tell_warm_up(char *verdict, const struct xt_steps *steps)
{
	if (steps->warm_up.count && steps->steady.count &&
	    xt_percent(steps->warm_up.ns, steps->steady.ns) >= XT_NOTABLE_PERCENT)
		xt_append(verdict, VERDICT_SIZE,
			  " After %" PRId64
			  " step%s of warm-up in %s, a step takes %s and keeps the device %.0f%% busy.",
			  steps->warm_up.count, xt_plural(steps->warm_up.count),
			  xt_show_ns(steps->warm_up.ns).text,
			  xt_show_ns(steps->steady.ns / steps->steady.count).text,
			  xt_percent(steps->steady.busy_ns, steps->steady.ns));
}

static const json_t *find_killed(const json_t *report)
{
	const json_t *process;

	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		if (xt_starts_with(xt_get_text(process, "ending"), "was killed"))
			return process;
	return NULL;
}

static void set_verdict(json_t *report, const struct xt_process *process)
{
	const struct xt_elapsed *elapsed = &process->elapsed;
	const json_t *first = json_array_get(json_object_get(report, "findings"), 0);
	const json_t *killed = find_killed(report);
	const char *where = xt_get_text(first, "where");
	bool has_parts = elapsed->work_end || elapsed->communication_ns;
	char verdict[VERDICT_SIZE] = "";

	if (killed)
		xt_append(verdict, VERDICT_SIZE, "The run is not whole: %s %s. ",
			  xt_sentence_name(report, xt_get_text(killed, "process")).text,
			  xt_get_text(killed, "ending"));
	if (first)
		xt_append(verdict, VERDICT_SIZE,
			  "%s%s%s%s. A fix could save up to %s, %.0f%% of the elapsed time.",
			  xt_get_text(first, "title"), *where ? " (" : "", where, *where ? ")" : "",
			  xt_show_ns(xt_get_integer(first, "at_stake_ns")).text,
			  xt_get_number(first, "percent"));
	else if (has_parts)
		xt_append(verdict, VERDICT_SIZE,
			  "No avoidable cost was found that reaches %d%% of the %s time.", XT_NOTABLE_PERCENT,
			  xt_unrecorded_ns(report) ? "recorded" : "elapsed");
	else
		xt_append(verdict, VERDICT_SIZE, "No device work was recorded.");
	if (has_parts)
		tell_largest_part(verdict, report, process);
	if (xt_is_notable(report, xt_unrecorded_ns(report)))
		xt_append(verdict, VERDICT_SIZE, " Nothing was recorded for %.0f%% of the elapsed time.",
			  xt_percent(xt_unrecorded_ns(report), xt_get_integer(report, "elapsed_ns")));
	else if (!process->was_paused)
		tell_warm_up(verdict, &elapsed->steps);
	xt_set(report, "verdict", xt_json_string(verdict));
}

json_t *xt_report_begin(void)
{
	json_t *report = xt_must(json_object());

	/* These come first, although they are known last. */
	xt_set(report, "verdict", json_null());
	xt_set(report, "elapsed_ns", json_null());
	xt_set(report, "paced_by", json_null());
	xt_set(report, "breakdown", json_null());
	xt_set(report, "findings", json_array());
	return report;
}

void xt_report_add_findings(json_t *report, const struct xt_profile *profile)
{
	struct xt_pace pace = xt_pace_of(profile);

	xt_report_add_breakdown(report, &pace);
	xt_find_placement_costs(report, &pace);
	xt_find_straggler(report, &pace);
	xt_find_communication_costs(report, &pace);
	/* What such a process did was only its start. */
	if (pace.setter->elapsed.work_end || !find_killed(report))
		xt_find_host_costs(report, &pace);
	xt_find_device_costs(report, &pace);
	xt_find_bottlenecks(report, &pace);
	keep_notable(report);
	set_verdict(report, pace.setter);
	free(pace.runners);
}
