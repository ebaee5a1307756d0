#include "tools/analysis/judge/energy_tables.h"

#include <math.h>

#include "tools/analysis/tally/meter.h"

/* What one process saw of one sensor. */
struct view {
	char *name; /* the host's and the meter's */
	const struct xt_process *process;
	const struct xt_meter *meter;
	int64_t base; /* of the process's times, on a clock that the host's processes share */
};

/* What all processes together saw of one sensor. */
struct sensor {
	struct xt_energy energy;
	double peak_watts;
	double traced_ns;   /* while any of them was traced */
	double seen_joules; /* the sum of what each saw */
};

static int64_t first_reading(const struct view *view)
{
	return view->base + view->meter->marks[0].time;
}

static int by_name_and_start(const void *a, const void *b)
{
	const struct view *x = a, *y = b;

	return strcmp(x->name, y->name) ?: XT_ORDER(first_reading(x), first_reading(y));
}

static struct xt_energy all_of(const struct xt_meter *meter)
{
	return meter->marks[XT_ENERGY_MARKS - 1].so_far;
}

/* The caller frees them and their names. */
static struct view *list_views(const struct xt_profile *profile, size_t *count)
{
	struct view *views = NULL;
	size_t capacity = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		const struct xt_process *process = profile->processes[i];
		const char *host = process->origin.host;

		for (size_t k = 0; k < process->meters.count; k++) {
			const struct xt_meter *meter = process->meters.records[k];

			if (!(all_of(meter).measured_ns > 0))
				continue;
			XT_RESERVE(views, capacity, *count + 1);
			views[(*count)++] = (struct view){
				xt_sprintf("%s%s%s", host, *host ? " " : "", xt_table_key(meter)), process,
				meter, xt_origin_realtime_base(&process->origin)};
		}
	}
	if (*count)
		qsort(views, *count, sizeof *views, by_name_and_start);
	return views;
}

/* Each view adds only what lies after those before it. */
static struct sensor unite(const struct view *views, size_t count)
{
	struct sensor sensor = {0};
	int64_t read_until = 0, traced_until = 0;

	for (const struct view *view = views; view < views + count; view++) {
		int64_t last = view->meter->marks[XT_ENERGY_MARKS - 1].time;
		int64_t from = xt_max(read_until - view->base, 0);
		int64_t traced_from = xt_max(traced_until, view->base + view->process->first);
		struct xt_energy part = xt_meter_between(view->meter, xt_min(from, last), last);

		sensor.energy.joules += part.joules;
		sensor.energy.measured_ns += part.measured_ns;
		sensor.seen_joules += all_of(view->meter).joules;
		sensor.peak_watts = fmax(sensor.peak_watts, view->meter->peak_watts);
		read_until = xt_max(read_until, view->base + last);
		traced_until = xt_max(traced_from, view->base + view->process->last);
		sensor.traced_ns += (double)(traced_until - traced_from);
	}
	return sensor;
}

static void set_measured(json_t *row, double measured_ns, double whole_ns)
{
	xt_set_ratio(row, "measured_percent", 100 * fmin(measured_ns, whole_ns), whole_ns);
}

static void fill_row(json_t *row, const char *kind, const struct sensor *sensor, double mean_watts)
{
	xt_set(row, "kind", json_string(kind));
	xt_set_ratio(row, "joules", sensor->energy.joules, 1);
	xt_set_ratio(row, "mean_watts", mean_watts, 1);
	xt_set_ratio(row, "peak_watts", sensor->peak_watts, sensor->peak_watts > 0);
	set_measured(row, sensor->energy.measured_ns, sensor->traced_ns);
}

/* Processes that saw the same sensor share its energy, so that their ranges count it once. */
static void charge_ranges(struct xt_table *ranges, const struct view *view, const struct sensor *sensor)
{
	const struct xt_table *meters = &view->process->meters, *own = &view->meter->ranges;
	double share = sensor->seen_joules ? sensor->energy.joules / sensor->seen_joules : 0, meter_count = 0;

	for (size_t i = 0; i < meters->count; i++)
		meter_count += ((const struct xt_meter *)meters->records[i])->ranges.count > 0;
	for (size_t i = 0; i < own->count; i++) {
		const struct xt_energy *part = own->records[i];
		struct xt_energy *sum = xt_must(
			xt_table_get(ranges, xt_table_key(part), xt_table_key_length(part), sizeof *sum));

		sum->joules += share * part->joules;
		sum->measured_ns += part->measured_ns / meter_count;
	}
}

static void add_ranges(json_t *rows, const struct xt_table *ranges, const struct xt_profile *profile,
		       double all_joules)
{
	for (size_t i = 0; i < ranges->count; i++) {
		const struct xt_energy *energy = ranges->records[i];
		const struct xt_place_totals *range =
			xt_table_find(&profile->ranges, xt_table_key(energy), xt_table_key_length(energy));
		json_t *row = xt_add_row(rows, "name", xt_table_key(energy));

		xt_set_ratio(row, "joules", energy->joules, 1);
		xt_set_ratio(row, "percent", 100 * energy->joules, all_joules);
		xt_set_integer(row, "count", range ? range->count : 0);
		xt_set_integer(row, "host_ns", range ? range->host_ns : 0);
		set_measured(row, energy->measured_ns, xt_get_number(row, "host_ns"));
	}
	xt_sort_rows(rows, "joules");
}

void xt_report_add_energy(json_t *report, const struct xt_profile *profile)
{
	json_t *rows = xt_set(report, "energy", json_array());
	json_t *range_rows = xt_set(report, "range_energy", json_array());
	size_t count = 0;
	struct view *views = list_views(profile, &count);
	json_t *run_row = count ? xt_add_row(rows, "name", "whole run") : NULL;
	struct xt_table ranges = {0};
	struct sensor run = {0};
	double run_watts = 0;
	const char *card = ""; /* the latest that has a sensor; its tiles follow it */

	for (size_t first = 0, end = 0; first < count; first = end) {
		const char *name = views[first].name;

		while (end < count && strcmp(views[end].name, name) == 0)
			end++;

		struct sensor sensor = unite(views + first, end - first);
		double watts = 1e9 * sensor.energy.joules / sensor.energy.measured_ns;
		size_t card_length = xt_meter_card_length(name);
		bool is_tile = name[card_length];

		fill_row(xt_add_row(rows, "name", name), is_tile ? "tile" : "card", &sensor, watts);
		if (is_tile && strlen(card) == card_length && strncmp(card, name, card_length) == 0)
			continue;
		card = is_tile ? "" : name;
		run.energy.joules += sensor.energy.joules;
		run.energy.measured_ns += sensor.energy.measured_ns;
		run.traced_ns += sensor.traced_ns;
		run_watts += watts;
		for (size_t i = first; i < end; i++)
			charge_ranges(&ranges, &views[i], &sensor);
	}
	if (run_row)
		fill_row(run_row, "run", &run, run_watts);
	add_ranges(range_rows, &ranges, profile, run.energy.joules);
	xt_table_free(&ranges, NULL);
	for (size_t i = 0; i < count; i++)
		free(views[i].name);
	free(views);
}
