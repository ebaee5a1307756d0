#include "tools/analysis/judge/report.h"

#include <inttypes.h>

#include "tools/analysis/judge/bottlenecks.h"
#include "tools/analysis/judge/communication.h"
#include "tools/analysis/judge/energy_tables.h"
#include "tools/analysis/judge/findings.h"
#include "tools/analysis/judge/groups.h"
#include "tools/analysis/judge/metric_table.h"
#include "tools/analysis/judge/process_tables.h"
#include "tools/analysis/judge/sample_table.h"
#include "tools/analysis/judge/site_tables.h"
#include "tools/analysis/judge/stall_table.h"
#include "tools/analysis/judge/total_tables.h"
#include "tools/analysis/support/census.h"
#include "tools/analysis/support/units.h"

#define ADD_NOTE(report, ...) xt_add_sentence(report, "notes", xt_sprintf(__VA_ARGS__))

static void add_lost_notes(json_t *report, const struct xt_profile *profile)
{
	json_t *lost = xt_must(json_object()), *count;
	const char *reason;

	for (size_t i = 0; i < profile->process_count; i++)
		xt_add_losses(lost, profile->processes[i]);
	for (XT_EACH_MEMBER(reason, count, lost))
		ADD_NOTE(report, "%lld device commands were lost (%s), and are in no total.",
			 json_integer_value(count), reason);
	json_decref(lost);
}

static void add_notes_on_processes(json_t *report, const struct xt_job *job)
{
	const struct xt_profile *profile = &job->profile;
	size_t unfinished = 0, summarized = 0;
	int repeated_rank = -1;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		if (i && repeated_rank < 0 && process->origin.rank == profile->processes[i - 1]->origin.rank)
			repeated_rank = process->origin.rank;
		summarized += process->is_from_summary;
		unfinished += !process->summary && !xt_process_ended_normally(process);
	}
	if (*xt_get_text(report, "missing_ranks"))
		ADD_NOTE(report, "No trace of rank %s: " XT_MISSING_RANKS_CAUSE ".",
			 xt_get_text(report, "missing_ranks"));
	if (job->empty_count)
		ADD_NOTE(report, "Files that end before their first event are left out: %zu of them.",
			 job->empty_count);
	if (unfinished)
		ADD_NOTE(report,
			 "%zu of %zu traces end early: the process was killed, is still running, or "
			 "its file was cut.",
			 unfinished, profile->process_count);
	if (summarized)
		ADD_NOTE(report, "A summary gives every finding that a trace would, but has no timeline to "
				 "view or to select from.");
	if (repeated_rank >= 0)
		ADD_NOTE(report,
			 "Rank %d has several traces. If they are from separate runs, the totals add the "
			 "runs up.",
			 repeated_rank);
}

/* What recording a call costs is not in a trace. See docs/performance.md for the least that it is. */
static void add_note_on_calls(json_t *report, const struct xt_profile *profile)
{
	enum { LEAST_CALL_NS = 20, MANY_CALLS = 100000 };
	int64_t count = xt_sum(xt_sum_rows(json_object_get(report, "calls"), "count"),
			       xt_sum_rows(json_object_get(report, "mpi"), "count")) /
			xt_max((int64_t)profile->process_count, 1);

	if (count >= MANY_CALLS && count < XT_VALUE_LIMIT / LEAST_CALL_NS &&
	    !profile->processes[0]->origin.is_imported && xt_is_notable(report, count * LEAST_CALL_NS))
		ADD_NOTE(report,
			 "A process makes %" PRId64
			 " calls, and recording them takes %s or more, which counts as the calls' and the "
			 "host's time. `--calls` can leave the most frequent out.",
			 count, xt_show_ns(count * LEAST_CALL_NS).text);
}

static void add_notes(json_t *report, const struct xt_job *job)
{
	const struct xt_profile *profile = &job->profile;
	bool is_approximate = false;
	json_t *device;

	for (XT_EACH_ROW(device, json_object_get(report, "devices")))
		is_approximate |= json_is_true(json_object_get(device, "approximate"));
	for (size_t i = 0; i < profile->process_count; i++)
		is_approximate |= profile->processes[i]->elapsed.is_approximate;
	add_notes_on_processes(report, job);
	add_lost_notes(report, profile);
	add_note_on_calls(report, profile);
	if (job->selection.has_window || job->selection.ranges || job->selection.devices ||
	    job->selection.ranks)
		ADD_NOTE(report, "This is an excerpt: totals cover only what the options select.");
	else if (json_is_true(json_object_get(report, "excerpt")))
		ADD_NOTE(report,
			 "This is an excerpt: totals cover only what the tracer was set to record or a "
			 "merge kept, and the rest counts as idle.");
	if (profile->processes[0]->origin.is_imported)
		ADD_NOTE(report,
			 "This is another tool's trace. It does not say what was lost, or why a device "
			 "was idle.");
	if (job->imported_count && !json_array_size(json_object_get(report, "operators")))
		ADD_NOTE(report,
			 "The events of another tool's trace are not counted. To rank PyTorch's operators, "
			 "name its file beside ours, unmerged, from the same run and with the realtime "
			 "clock.");
	if (profile->has_overflowed)
		ADD_NOTE(report, "Names and shapes beyond the first %zu of a table share one row.",
			 profile->name_limit ?: XT_NAME_LIMIT);
	if (profile->is_folded)
		ADD_NOTE(report,
			 "To keep a summary small, the rows with the least time were added up "
			 "as " XT_OTHER_NAME ". A name's own row may lack what other processes spent on it.");
	if (profile->process_count > XT_LISTED_PROCESSES)
		ADD_NOTE(report,
			 "Of these %zu processes, tables by process list only the longest of each group. "
			 "Totals and findings cover all.",
			 profile->process_count);
	if (is_approximate)
		ADD_NOTE(report,
			 "Some work is so far out of order in the file that the devices' busy and idle "
			 "times are approximate.");
	if (job->event_count > XT_BROWSER_EVENT_LIMIT)
		ADD_NOTE(report, "%" PRIu64 " events are " XT_BROWSER_ADVICE ".", job->event_count);
	for (size_t i = 0; i < profile->notes.count; i++)
		ADD_NOTE(report, "The tracer said: %s", xt_table_key(profile->notes.records[i]));
}

/* The devices say so too, which still holds if a filter has dropped the header. */
static bool is_simulated_process(const struct xt_process *process)
{
	for (size_t i = 0; i < process->devices.count; i++)
		if (xt_is_true(XT_ARG(((struct xt_device_use *)process->devices.records[i])->description,
				      "simulated")))
			return true;
	return process->origin.is_simulated;
}

static void add_processes(json_t *report, const struct xt_profile *profile)
{
	struct xt_groups groups = xt_group_processes(profile);

	xt_set_integer(report, "working_devices", xt_count_working_devices(profile));
	xt_report_add_groups(report, profile, &groups);
	xt_report_begin_processes(report);
	for (size_t i = 0; i < profile->process_count; i++)
		if (xt_groups_list(&groups, profile, i))
			xt_report_add_process(report, profile->processes[i]);
	free(groups.of);
}

json_t *xt_report_build(const struct xt_job *job)
{
	const struct xt_profile *profile = &job->profile;
	json_t *report = xt_report_begin(), *process;
	struct xt_census census = {0};
	bool is_simulated = false, is_excerpt = false;

	for (size_t i = 0; i < profile->process_count; i++) {
		xt_census_add(&census, &profile->processes[i]->origin);
		is_simulated |= is_simulated_process(profile->processes[i]);
		is_excerpt |= profile->processes[i]->origin.is_excerpt;
	}

	char *missing = xt_census_finish(&census, job->selection.ranks, job->is_one_named);
	bool is_complete = !*missing && !job->empty_count;

	xt_set(report, "simulated", json_boolean(is_simulated));
	xt_set(report, "excerpt", json_boolean(is_excerpt || census.leaves_ranks_out));
	xt_set(report, "overflowed", json_boolean(profile->has_overflowed || profile->is_folded));
	xt_set(report, "missing_ranks", json_string(missing));
	xt_set_integer(report, "events", (int64_t)job->event_count);
	xt_set(report, "notes", json_array());
	free(missing);
	xt_report_add_totals(report, profile);
	xt_report_add_site_rankings(report, profile);
	xt_report_add_samples(report, profile);
	xt_report_add_energy(report, profile);
	add_processes(report, profile);
	xt_report_add_bottlenecks(report, profile, job->given_peaks);
	xt_add_stall_rows(xt_set(report, "stalls", json_array()), profile, is_excerpt);
	xt_add_metric_rows(xt_set(report, "metrics", json_array()), profile, job->wants_all_metrics);
	xt_report_add_communication(report, job);
	xt_report_add_findings(report, profile);
	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		is_complete &= json_is_true(json_object_get(process, "complete"));
	xt_set(report, "complete", json_boolean(is_complete));
	add_notes(report, job);
	return report;
}
