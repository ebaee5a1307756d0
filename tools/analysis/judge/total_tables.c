#include "tools/analysis/judge/total_tables.h"

#include <math.h>

#include "tools/analysis/judge/process_tables.h"

static json_t *add_timed_row(json_t *rows, const char *name, const struct xt_durations *durations)
{
	json_t *row = xt_add_row(rows, "name", name);

	xt_set_integer(row, "count", durations->count);
	xt_set_integer(row, "total_ns", durations->total);
	xt_set_integer(row, "mean_ns", (durations->total + durations->count / 2) / durations->count);
	xt_set_integer(row, "min_ns", durations->min);
	xt_set_integer(row, "p50_ns", xt_durations_percentile(durations, 0.5));
	xt_set_integer(row, "p90_ns", xt_durations_percentile(durations, 0.9));
	xt_set_integer(row, "p99_ns", xt_durations_percentile(durations, 0.99));
	xt_set_integer(row, "max_ns", durations->max);
	return row;
}

static void set_standard_error(json_t *row, double variance)
{
	xt_set_integer(row, "total_error_ns", (int64_t)fmin(sqrt(variance), (double)XT_VALUE_LIMIT));
}

static void rank_by_total(json_t *rows)
{
	int64_t total = xt_sum_rows(rows, "total_ns");
	json_t *row;

	for (XT_EACH_ROW(row, rows))
		xt_set_ratio(row, "percent", 100 * xt_get_number(row, "total_ns"), (double)total);
	xt_sort_rows(rows, "total_ns");
}

static void set_shape(json_t *row, const struct xt_durations *runs)
{
	struct xt_shape shape;

	memcpy(&shape, xt_table_key(runs), sizeof shape);
	xt_set(row, "grid", xt_json_triple(shape.grid));
	xt_set(row, "block", xt_json_triple(shape.block));
}

static void set_code(json_t *row, const struct xt_kernel_totals *kernel)
{
	const char *compiled = !kernel->has_aot_runs ? "jit" : kernel->has_jit_runs ? "both" : "aot";

	xt_set(row, "registers", kernel->registers ? json_integer(kernel->registers) : json_null());
	xt_set(row, "compiled",
	       kernel->has_aot_runs || kernel->has_jit_runs ? json_string(compiled) : json_null());
}

static void add_kernel(json_t *kernels, json_t *shapes, const struct xt_kernel_totals *kernel)
{
	json_t *row = add_timed_row(kernels, xt_table_key(kernel), &kernel->durations);
	const struct xt_durations *longest = kernel->shapes.records[0];
	double variance = 0; /* within shapes: that one shape takes longer than another is no noise */

	for (size_t i = 0; i < kernel->shapes.count; i++) {
		const struct xt_durations *runs = kernel->shapes.records[i];

		if (runs->total > longest->total)
			longest = runs;
		variance += xt_durations_total_variance(runs);

		json_t *of_shape = add_timed_row(shapes, xt_table_key(kernel), runs);

		set_shape(of_shape, runs);
		set_code(of_shape, kernel);
	}
	set_standard_error(row, variance);
	set_shape(row, longest);
	xt_set_integer(row, "shapes", (int64_t)kernel->shapes.count);
	xt_set_integer(row, "simd", kernel->simd);
	xt_set_integer(row, "slm_bytes", kernel->slm_bytes);
	xt_set_integer(row, "private_bytes", kernel->private_bytes);
	xt_set_integer(row, "spill_bytes", kernel->spill_bytes);
	set_code(row, kernel);
}

static void add_kernels(json_t *report, const struct xt_profile *profile)
{
	json_t *kernels = xt_set(report, "kernels", json_array());
	json_t *shapes = xt_set(report, "shapes", json_array());

	for (size_t i = 0; i < profile->kernels.count; i++)
		add_kernel(kernels, shapes, profile->kernels.records[i]);
	rank_by_total(kernels);
	rank_by_total(shapes);
}

static void add_call_rows(json_t *calls, json_t *failures, const struct xt_table *table, bool has_bytes)
{
	for (size_t i = 0; i < table->count; i++) {
		const struct xt_call_totals *call = table->records[i];
		json_t *row = add_timed_row(calls, xt_table_key(call), &call->durations);

		set_standard_error(row, xt_durations_total_variance(&call->durations));
		xt_set_integer(row, "failures", call->failure_count);
		if (has_bytes)
			xt_set_integer(row, "bytes", call->bytes);
		for (size_t k = 0; k < call->failures.count; k++) {
			const int64_t *count = call->failures.records[k];

			row = xt_add_row(failures, "name", xt_table_key(call));
			xt_set(row, "result", xt_json_string(xt_table_key(count)));
			xt_set_integer(row, "count", *count);
		}
	}
	rank_by_total(calls);
}

static void add_calls(json_t *report, const struct xt_profile *profile)
{
	json_t *calls = xt_set(report, "calls", json_array()),
	       *failures = xt_set(report, "failures", json_array());

	add_call_rows(calls, failures, &profile->calls, false);
	add_call_rows(xt_set(report, "mpi", json_array()), failures, &profile->mpi, true);
	xt_sort_rows(failures, "count");
}

static void add_copies(json_t *rows, const struct xt_table *copies)
{
	for (size_t i = 0; i < copies->count; i++) {
		const struct xt_copy_totals *copy = copies->records[i];
		json_t *row = add_timed_row(rows, xt_table_key(copy), &copy->durations);

		set_standard_error(row, xt_durations_total_variance(&copy->durations));
		xt_set(row, "bytes", copy->bytes ? json_integer(copy->bytes) : json_null());
		xt_set_ratio(row, "gb_per_s", (double)copy->bytes, (double)copy->sized_ns);
	}
	rank_by_total(rows);
}

static json_t *add_place(json_t *rows, const struct xt_place_totals *place)
{
	json_t *row = xt_add_row(rows, "name", xt_table_key(place));

	xt_set_integer(row, "count", place->count);
	xt_set_integer(row, "host_ns", place->host_ns);
	xt_set_integer(row, "commands", place->command_count);
	xt_set_integer(row, "device_ns", place->device_ns);
	return row;
}

static void rank_places(json_t *rows)
{
	xt_sort_rows(rows, "host_ns");
	xt_sort_rows(rows, "device_ns");
}

/* Most operators launch nothing themselves. */
static void add_operators(json_t *rows, const struct xt_table *operators)
{
	for (size_t i = 0; i < operators->count; i++)
		if (((const struct xt_place_totals *)operators->records[i])->command_count)
			add_place(rows, operators->records[i]);
	rank_places(rows);
}

/* Work may name a range that is not in the trace, as after a crash. */
static void add_ranges(json_t *rows, const struct xt_table *ranges)
{
	for (size_t i = 0; i < ranges->count; i++) {
		const struct xt_place_totals *range = ranges->records[i];

		xt_set_integer(add_place(rows, range), "inclusive_device_ns",
			       xt_max(range->inclusive_device_ns, range->device_ns));
	}
	rank_places(rows);
	xt_sort_rows(rows, "inclusive_device_ns");
}

static void add_sources(json_t *rows, const struct xt_table *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		const struct xt_place_totals *source = sources->records[i];
		json_t *row = xt_add_row(rows, "name", xt_table_key(source));

		xt_set_integer(row, "commands", source->command_count);
		xt_set_integer(row, "device_ns", source->device_ns);
		xt_set_integer(row, "mean_ns", source->device_ns / xt_max(source->command_count, 1));
	}
	xt_sort_rows(rows, "device_ns");
}

static void add_call_sites(json_t *rows, const struct xt_profile *profile)
{
	bool saw_every_free = true;

	for (size_t i = 0; i < profile->process_count; i++)
		saw_every_free &= xt_process_saw_every_free(profile->processes[i]);
	for (size_t i = 0; i < profile->call_sites.count; i++) {
		const struct xt_place_totals *site = profile->call_sites.records[i];

		xt_set(add_place(rows, site), "leaked_bytes",
		       saw_every_free ? json_integer(site->memory.unfreed_bytes) : json_null());
	}
	rank_places(rows);
}

void xt_report_add_totals(json_t *report, const struct xt_profile *profile)
{
	add_kernels(report, profile);
	add_calls(report, profile);
	add_copies(xt_set(report, "copies", json_array()), &profile->copies);
	add_operators(xt_set(report, "operators", json_array()), &profile->operators);
	add_ranges(xt_set(report, "ranges", json_array()), &profile->ranges);
	add_sources(xt_set(report, "sources", json_array()), &profile->sources);
	add_call_sites(xt_set(report, "call_sites", json_array()), profile);
}
