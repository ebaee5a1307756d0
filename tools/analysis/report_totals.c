/* The report's tables that add up all processes. */
#include <math.h>

#include "tools/analysis/report.h"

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

static json_t *triple(const int64_t sizes[3])
{
	if (!(sizes[0] | sizes[1] | sizes[2]))
		return json_null();
	return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

static void set_shape(json_t *row, const struct xt_kernel_shape *shape)
{
	xt_set(row, "grid", triple(shape->grid));
	xt_set(row, "block", triple(shape->block));
}

static void add_kernel(json_t *rows, const struct xt_kernel_totals *kernel)
{
	json_t *row = add_timed_row(rows, xt_table_key(kernel), &kernel->durations);
	const struct xt_kernel_shape *main_shape = kernel->shapes;
	int64_t shape_count = 0;
	double variance = 0; /* within shapes: that one shape takes longer than another is no noise */

	for (const struct xt_kernel_shape *shape = kernel->shapes; shape; shape = shape->next) {
		if (shape->durations.total >= main_shape->durations.total)
			main_shape = shape;
		variance += xt_durations_total_variance(&shape->durations);
		shape_count++;
	}
	set_standard_error(row, variance);
	if (main_shape)
		set_shape(row, main_shape);
	xt_set_integer(row, "shapes", shape_count);
	xt_set_integer(row, "simd", kernel->simd);
	xt_set_integer(row, "slm_bytes", kernel->slm_bytes);
	xt_set_integer(row, "private_bytes", kernel->private_bytes);
	xt_set_integer(row, "spill_bytes", kernel->spill_bytes);
}

static void add_metrics(json_t *rows, const struct xt_kernel_totals *kernel)
{
	for (size_t i = 0; i < kernel->metrics.count; i++) {
		const struct xt_metric_totals *metric = kernel->metrics.records[i];
		json_t *row = xt_add_row(rows, "name", xt_table_key(kernel));

		xt_set(row, "metric", xt_json_string(xt_table_key(metric)));
		xt_set_integer(row, "count", metric->count);
		xt_set_ratio(row, "mean", metric->total, (double)metric->count);
		xt_set(row, "min", json_real(metric->min));
		xt_set(row, "max", json_real(metric->max));
		xt_set_ratio(row, "total", metric->total, 1);
	}
}

static void add_kernels(json_t *report, const struct xt_profile *profile)
{
	json_t *kernels = xt_set(report, "kernels", json_array()), *row;
	json_t *shapes = xt_set(report, "shapes", json_array());
	json_t *metrics = xt_set(report, "metrics", json_array());

	for (size_t i = 0; i < profile->kernels.count; i++)
		add_kernel(kernels, profile->kernels.records[i]);
	for (size_t i = 0; i < profile->shapes.count; i++) {
		const struct xt_kernel_shape *shape = profile->shapes.records[i];

		set_shape(add_timed_row(shapes, xt_table_key(shape->kernel), &shape->durations), shape);
	}
	rank_by_total(kernels);
	rank_by_total(shapes);
	for (XT_EACH_ROW(row, kernels)) {
		const char *name = xt_get_text(row, "name");

		add_metrics(metrics, xt_table_find(&profile->kernels, name, strlen(name)));
	}
}

static void add_calls(json_t *report, const struct xt_profile *profile)
{
	json_t *calls = xt_set(report, "calls", json_array()),
	       *failures = xt_set(report, "failures", json_array());

	for (size_t i = 0; i < profile->calls.count; i++) {
		const struct xt_call_totals *call = profile->calls.records[i];
		json_t *row = add_timed_row(calls, xt_table_key(call), &call->durations);

		set_standard_error(row, xt_durations_total_variance(&call->durations));
		xt_set_integer(row, "failures", call->failure_count);
		for (size_t k = 0; k < call->failures.count; k++) {
			const int64_t *count = call->failures.records[k];

			row = xt_add_row(failures, "name", xt_table_key(call));
			xt_set(row, "result", xt_json_string(xt_table_key(count)));
			xt_set_integer(row, "count", *count);
		}
	}
	rank_by_total(calls);
	xt_sort_rows(failures, "count");
}

static void add_copies(json_t *rows, const struct xt_table *copies)
{
	for (size_t i = 0; i < copies->count; i++) {
		const struct xt_copy_totals *copy = copies->records[i];
		json_t *row = add_timed_row(rows, xt_table_key(copy), &copy->durations);

		set_standard_error(row, xt_durations_total_variance(&copy->durations));
		xt_set_integer(row, "bytes", copy->bytes);
		xt_set_ratio(row, "gb_per_s", (double)copy->bytes, (double)copy->sized_ns);
	}
	rank_by_total(rows);
}

static void add_places(json_t *rows, const struct xt_table *places)
{
	for (size_t i = 0; i < places->count; i++) {
		const struct xt_place_totals *place = places->records[i];
		json_t *row = xt_add_row(rows, "name", xt_table_key(place));

		xt_set_integer(row, "count", place->count);
		xt_set_integer(row, "host_ns", place->host_ns);
		xt_set_integer(row, "commands", place->command_count);
		xt_set_integer(row, "device_ns", place->device_ns);
	}
	xt_sort_rows(rows, "host_ns");
	xt_sort_rows(rows, "device_ns");
}

static void add_call_sites(json_t *rows, const struct xt_profile *profile)
{
	bool saw_every_free = true;
	json_t *row;

	for (size_t i = 0; i < profile->process_count; i++)
		saw_every_free &= xt_process_saw_every_free(profile->processes[i]);
	add_places(rows, &profile->call_sites);
	for (XT_EACH_ROW(row, rows)) {
		const char *name = xt_get_text(row, "name");
		const struct xt_place_totals *site = xt_table_find(&profile->call_sites, name, strlen(name));

		xt_set(row, "leaked_bytes", saw_every_free ? json_integer(site->unfreed_bytes) : json_null());
	}
}

/* Most operators launch nothing themselves. */
static void add_operators(json_t *rows, const struct xt_table *operators)
{
	add_places(rows, operators);
	for (size_t i = json_array_size(rows); i--;)
		if (!xt_get_integer(json_array_get(rows, i), "commands"))
			json_array_remove(rows, i);
}

void xt_report_add_totals(json_t *report, const struct xt_profile *profile)
{
	add_kernels(report, profile);
	add_calls(report, profile);
	add_copies(xt_set(report, "copies", json_array()), &profile->copies);
	add_operators(xt_set(report, "operators", json_array()), &profile->operators);
	add_places(xt_set(report, "ranges", json_array()), &profile->ranges);
	add_call_sites(xt_set(report, "call_sites", json_array()), profile);
}
