#include "tools/analysis/judge/breakdown.h"

enum { GAP_ROWS = 16 };

static const struct wording {
	const char *title, *phrase;
} wording[XT_PART_COUNT] = {
	[XT_PART_STARTUP] = {"Start-up", "start-up"},
	[XT_PART_COMPILING] = {"Compiling", "compiling"},
	[XT_PART_DEVICE] = {"Device work", "device work"},
	[XT_PART_COPIES] = {"Copies not hidden", "copies that nothing hides"},
	[XT_PART_COMMUNICATION] = {"Communication", "communication"},
	[XT_PART_WAITING] = {"Waiting", "waiting with an idle device"},
	[XT_PART_HOST] = {"Host between launches", "host work between launches"},
	[XT_PART_TRACER] = {"Tracer", "the tracer"},
	[XT_PART_SHUTDOWN] = {"Shutdown", "the time after the last device work"},
	[XT_PART_UNRECORDED] = {"Not recorded", "time that was not recorded"},
};

/* An excerpt need not begin or end with its process. */
static const struct wording *wording_of(const struct xt_process *process, enum xt_part part)
{
	static const struct wording before = {"Before the first work",
					      "the time before the first device work"};
	static const struct wording after = {"After the last work", "the time after the last device work"};
	static const struct wording host = {"Host code", "the host's own code"};

	if (part == XT_PART_HOST && !process->elapsed.work_end)
		return &host;
	if (process->origin.is_excerpt && (part == XT_PART_STARTUP || part == XT_PART_SHUTDOWN))
		return part == XT_PART_STARTUP ? &before : &after;
	return &wording[part];
}

const char *xt_part_phrase(const struct xt_process *process, enum xt_part part)
{
	return wording_of(process, part)->phrase;
}

const char *xt_gap_occupation(const struct xt_gap *gap)
{
	if (gap->call)
		return gap->call;
	if (gap->part == XT_PART_WAITING)
		return "(work was queued)";
	return gap->part == XT_PART_HOST ? "its own code" : wording[gap->part].phrase;
}

/* The time by which a process is shorter than the longest counts as its start-up. */
static int64_t part_ns(const struct xt_pace *pace, const struct xt_process *process, enum xt_part part)
{
	return process->elapsed.parts[part] +
	       (part == XT_PART_STARTUP ? pace->elapsed_ns - xt_process_span(process) : 0);
}

static void add_part(json_t *rows, const struct xt_pace *pace, enum xt_part part)
{
	json_t *row = xt_add_row(rows, "name", xt_part_names[part]);
	int64_t total = part_ns(pace, pace->setter, part), least = total, most = total;
	__int128 sum = 0;

	for (size_t i = 0; i < pace->count; i++) {
		int64_t ns = part_ns(pace, pace->runners[i].process, part);

		least = xt_min(least, ns);
		most = xt_max(most, ns);
		sum += ns;
	}
	xt_set(row, "title", json_string(wording_of(pace->setter, part)->title));
	xt_set_integer(row, "total_ns", total);
	xt_set_ratio(row, "percent", 100 * (double)total, (double)pace->elapsed_ns);
	xt_set_integer(row, "mean_ns", (int64_t)(sum / xt_max((int64_t)pace->count, 1)));
	xt_set_integer(row, "min_ns", least);
	xt_set_integer(row, "max_ns", most);
}

static void add_phase(json_t *rows, const struct xt_steps *steps, const char *name,
		      const struct xt_step_phase *phase)
{
	if (!phase->count)
		return;

	json_t *row = xt_add_row(rows, "phase", name);

	xt_set_text_or_null(row, "name", steps->name);
	xt_set(row, "source", json_string(steps->is_range ? "range" : "kernel"));
	xt_set_integer(row, "count", phase->count);
	xt_set_integer(row, "total_ns", phase->ns);
	xt_set_integer(row, "mean_ns", phase->ns / phase->count);
	xt_set_ratio(row, "busy_percent", 100 * (double)phase->busy_ns, (double)phase->ns);
}

static void add_steps(json_t *report, const struct xt_steps *steps)
{
	json_t *rows = xt_set(report, "steps", json_array());
	json_t *times = xt_set(report, "step_times_ns", json_array());

	add_phase(rows, steps, "warm-up", &steps->warm_up);
	add_phase(rows, steps, "steady", &steps->steady);
	for (int64_t i = 0; i < xt_min(steps->warm_up.count + steps->steady.count, XT_LISTED_STEPS); i++)
		json_array_append_new(times, json_integer(steps->first_ns[i]));
}

static void add_gap(json_t *rows, const struct xt_process *process, const struct xt_gap *gap)
{
	json_t *row = xt_add_row(rows, "process", xt_origin_label(&process->origin).text);

	xt_set(row, "rank", process->origin.rank < 0 ? json_null() : json_integer(process->origin.rank));
	xt_set_integer(row, "at_ns", gap->start - process->first);
	xt_set_integer(row, "duration_ns", gap->ns);
	xt_set_text_or_null(row, "host_in", xt_gap_occupation(gap));
	xt_set_text_or_null(row, "range", gap->range);
	xt_set_text_or_null(row, "site", gap->site);
	xt_set_text_or_null(row, "after", gap->after);
	xt_set_text_or_null(row, "before", gap->before);
}

static void add_gaps(json_t *rows, const struct xt_pace *pace)
{
	int64_t shortest = XT_SHORT_GAP_NS - 1;

	for (size_t i = 0; i < pace->count; i++) {
		const struct xt_process *process = pace->runners[i].process;

		for (int k = 0; k < XT_LONGEST_GAPS && process->elapsed.gaps[k].ns > shortest; k++) {
			add_gap(rows, process, &process->elapsed.gaps[k]);
			xt_sort_rows(rows, "duration_ns");
			if (json_array_remove(rows, GAP_ROWS) == 0)
				shortest = xt_get_integer(json_array_get(rows, GAP_ROWS - 1), "duration_ns");
		}
	}
}

void xt_report_add_breakdown(json_t *report, const struct xt_pace *pace)
{
	json_t *rows = xt_set(report, "breakdown", json_array());

	xt_set_integer(report, "elapsed_ns", pace->elapsed_ns);
	xt_set_text_or_null(report, "paced_by",
			    pace->count > 1 ? xt_origin_label(&pace->setter->origin).text : NULL);
	for (int part = 0; part < XT_PART_COUNT; part++)
		add_part(rows, pace, part);
	add_steps(report, &pace->setter->elapsed.steps);
	add_gaps(xt_set(report, "gaps", json_array()), pace);
}
