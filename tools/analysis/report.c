#include "tools/analysis/report.h"

#include <inttypes.h>

#include "common/text.h"

static void add_note(json_t *report, char *text)
{
	json_array_append_new(json_object_get(report, "notes"), xt_json_string(text));
	free(text);
}

static void add_lost_notes(json_t *report)
{
	json_t *lost = xt_must(json_object()), *process, *count;
	const char *reason;

	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		for (XT_EACH_MEMBER(reason, count, json_object_get(process, "lost_by_reason")))
			xt_set_integer(lost, reason,
				       xt_sum(xt_get_integer(lost, reason), json_integer_value(count)));
	for (XT_EACH_MEMBER(reason, count, lost))
		add_note(report, xt_sprintf("%lld device commands were lost (%s), and are in no total.",
					    json_integer_value(count), reason));
	json_decref(lost);
}

static void add_notes(json_t *report, const struct xt_profile *profile)
{
	const struct xt_table *tables[] = {&profile->kernels, &profile->shapes, &profile->ranges,
					   &profile->call_sites};
	bool is_foreign = false, is_full = false, is_approximate = false;
	size_t unfinished = 0;
	int repeated_rank = -1;
	json_t *device;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];

		is_foreign |= !process->has_header;
		if (i && repeated_rank < 0 && process->origin.rank == profile->processes[i - 1]->origin.rank)
			repeated_rank = process->origin.rank;
		unfinished += process->has_header && !process->summary;
	}
	for (size_t i = 0; i < XT_COUNT(tables); i++)
		is_full |= tables[i]->count > XT_NAME_LIMIT;
	for (XT_EACH_ROW(device, json_object_get(report, "devices")))
		is_approximate |= json_is_true(json_object_get(device, "approximate"));

	if (*xt_get_text(report, "missing_ranks"))
		add_note(report, xt_sprintf("No trace of rank %s: " XT_MISSING_RANKS_CAUSE ".",
					    xt_get_text(report, "missing_ranks")));
	if (unfinished)
		add_note(report,
			 xt_sprintf(
				 "%zu of %zu traces end early: the process was killed, is still running, or "
				 "its file was cut.",
				 unfinished, profile->process_count));
	if (repeated_rank >= 0)
		add_note(report, xt_sprintf("Rank %d has several traces. If they are from separate runs, the "
					    "totals add the runs up.",
					    repeated_rank));
	add_lost_notes(report);
	if (json_is_true(json_object_get(report, "excerpt")))
		add_note(report, xt_sprintf("This is an excerpt: totals cover only what the tracer was set "
					    "to record or a merge kept, and the rest counts as idle."));
	if (is_foreign)
		add_note(report,
			 xt_sprintf(
				 "A trace has no xputrace header, so its completeness and the causes of its "
				 "idle time are unknown."));
	if (profile->imported_count && !json_array_size(json_object_get(report, "operators")))
		add_note(report, xt_sprintf("The events of another tool's trace are not counted. To rank "
					    "PyTorch's operators, name its trace beside ours, unmerged, from "
					    "the same run and with the realtime clock."));
	if (is_full)
		add_note(report, xt_sprintf("Names and shapes beyond the first %d of a table share one row.",
					    XT_NAME_LIMIT));
	if (is_approximate)
		add_note(report,
			 xt_sprintf("Some work is so far out of order in the file that the devices' busy and "
				    "idle times are approximate."));
	if (profile->event_count > XT_BROWSER_EVENT_LIMIT)
		add_note(report,
			 xt_sprintf("%" PRIu64 " events are " XT_BROWSER_ADVICE ".", profile->event_count));
	for (size_t i = 0; i < profile->notes.count; i++)
		add_note(report, xt_sprintf("The tracer said: %s", xt_table_key(profile->notes.records[i])));
}

/* The devices say so too, which still holds if a filter has dropped the header. */
static bool is_simulated_process(const struct xt_process *process)
{
	for (size_t i = 0; i < process->devices.count; i++)
		if (json_is_true(json_object_get(
			    ((struct xt_device_use *)process->devices.records[i])->description, "simulated")))
			return true;
	return process->origin.is_simulated;
}

json_t *xt_report_build(struct xt_profile *profile)
{
	json_t *report = xt_must(json_object()), *process;
	char *missing = xt_census_missing(&profile->census, NULL);
	bool is_simulated = false, is_excerpt = profile->census.leaves_ranks_out, is_complete = !*missing;

	for (size_t i = 0; i < profile->process_count; i++) {
		is_simulated |= is_simulated_process(profile->processes[i]);
		is_excerpt |= profile->processes[i]->origin.is_excerpt;
	}
	xt_set(report, "simulated", json_boolean(is_simulated));
	xt_set(report, "excerpt", json_boolean(is_excerpt));
	xt_set(report, "missing_ranks", json_string(missing));
	xt_set_integer(report, "events", (int64_t)profile->event_count);
	xt_set(report, "notes", json_array());
	free(missing);
	xt_report_add_totals(report, profile);
	xt_report_add_processes(report, profile);
	xt_report_add_findings(report, profile);
	for (XT_EACH_ROW(process, json_object_get(report, "processes")))
		is_complete &= json_is_true(json_object_get(process, "complete"));
	xt_set(report, "complete", json_boolean(is_complete));
	add_notes(report, profile);
	return report;
}
