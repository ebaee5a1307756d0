#include "tools/analysis/judge/bottlenecks.h"

#include <math.h>
#include <stdio.h>

#include "tools/analysis/judge/bound.h"
#include "tools/analysis/judge/peaks.h"

/* A kernel without counters gets a row from this share of all kernels' time. */
enum { NOTABLE_PERCENT = 1, MOST_FINDINGS = 3 };

static void set_real(json_t *row, const char *key, double value)
{
	xt_set_ratio(row, key, value, 1);
}

static void set_operations(json_t *row, const struct xt_rates *rates)
{
	bool has_precision = rates->precision >= 0;
	char key[32];

	set_real(row, "flop_per_s", rates->operations);
	set_real(row, "flop_percent", rates->operations_share);
	xt_set(row, "precision", has_precision ? json_string(xt_peak_names[rates->precision]) : json_null());
	set_real(row, "peak_flop_per_s", has_precision ? rates->peaks[rates->precision] : NAN);
	for (int i = 0; i < XT_PRECISIONS; i++) {
		snprintf(key, sizeof key, "%s_per_s", xt_peak_names[i]);
		set_real(row, key, rates->rates[i]);
		snprintf(key, sizeof key, "%s_percent", xt_peak_names[i]);
		set_real(row, key, rates->shares[i]);
	}
}

static void set_traffic(json_t *row, const struct xt_rates *rates)
{
	set_real(row, "bytes_per_s", rates->rates[XT_PEAK_MEMORY]);
	set_real(row, "bytes_percent", rates->shares[XT_PEAK_MEMORY]);
	set_real(row, "peak_bytes_per_s", rates->peaks[XT_PEAK_MEMORY]);
	set_real(row, "read_bytes_per_s", rates->read_bytes);
	set_real(row, "write_bytes_per_s", rates->written_bytes);
	set_real(row, "l3_bytes_per_s", rates->rates[XT_PEAK_L3]);
	set_real(row, "l3_percent", rates->shares[XT_PEAK_L3]);
	set_real(row, "peak_l3_bytes_per_s", rates->peaks[XT_PEAK_L3]);
	set_real(row, "l1_bytes_per_s", rates->l1_bytes);
	set_real(row, "slm_bytes_per_s", rates->slm_bytes);
	set_real(row, "flop_per_byte", rates->operations_per_byte);
	set_real(row, "flop_per_l3_byte", rates->operations_per_l3_byte);
	set_real(row, "l1_hit_percent", rates->l1_hits);
	set_real(row, "l3_hit_percent", rates->l3_hits);
	set_real(row, "bank_conflicts", rates->bank_conflicts);
}

static void set_engines(json_t *row, const struct xt_rates *rates)
{
	static const char *const limits[] = {[XT_LIMIT_GRID] = "grid",
					     [XT_LIMIT_REGISTERS] = "registers",
					     [XT_LIMIT_LOCAL_MEMORY] = "local_memory"};

	set_real(row, "float_busy_percent", rates->busy[XT_PIPE_FLOAT]);
	set_real(row, "integer_busy_percent", rates->busy[XT_PIPE_INTEGER]);
	set_real(row, "matrix_busy_percent", rates->busy[XT_PIPE_MATRIX]);
	set_real(row, "stall_percent", rates->stalled);
	set_real(row, "clock_mhz", rates->clock_mhz);
	set_real(row, "occupancy_percent", rates->occupancy);
	set_real(row, "possible_occupancy_percent", rates->possible_occupancy);
	xt_set(row, "occupancy_limit", json_string(limits[rates->occupancy_limit]) ?: json_null());
}

struct table {
	json_t *rows;
	const double *given_peaks;
	double kernel_ns, run_ns; /* summed over devices */
};

static void add_row(const struct table *table, const char *name, const struct xt_launch_key *key,
		    const struct xt_launch_totals *launches, const struct xt_trace_event *device)
{
	struct xt_gpu gpu = xt_gpu_of(device, table->given_peaks);
	struct xt_rates rates = xt_rates_of(key, launches, &gpu);
	json_t *row = xt_add_row(table->rows, "name", name);
	struct xt_bound bound;

	xt_bound_find(&bound, &rates, launches, &xt_families[gpu.family]);

	bool is_known = !isnan(bound.reached);
	double at_stake =
		is_known ? (double)launches->total_ns * fmin(fmax(1 - bound.reached / 100, 0), 1) : NAN;

	xt_set(row, "grid", xt_json_triple(key->grid));
	xt_set(row, "block", xt_json_triple(key->block));
	xt_set(row, "model", device ? xt_json_string(XT_COPIED_STRING(device, "model")) : json_null());
	xt_set_integer(row, "count", launches->count);
	xt_set_integer(row, "measured", launches->measured);
	xt_set_integer(row, "total_ns", launches->total_ns);
	xt_set_ratio(row, "percent", 100 * (double)launches->total_ns, table->kernel_ns);
	xt_set(row, "bound", json_string(bound.name));
	xt_set(row, "evidence", json_string(bound.evidence));
	xt_set(row, "next_step", json_string(bound.next_step));
	xt_set(row, "figures", *bound.figures ? json_string(bound.figures) : json_null());
	xt_set(row, "at_stake_ns", is_known ? json_integer((json_int_t)at_stake) : json_null());
	xt_set_ratio(row, "at_stake_percent", 100 * at_stake, table->run_ns);
	set_operations(row, &rates);
	set_traffic(row, &rates);
	set_engines(row, &rates);
	xt_set_integer(row, "spill_bytes", launches->spill_bytes);
}

static void add_kernel(const struct table *table, const struct xt_profile *profile,
		       const struct xt_kernel_totals *kernel)
{
	const struct xt_durations *runs = &kernel->durations;
	struct xt_launch_key key = {0};

	if (!kernel->launches.count && runs->total &&
	    100 * (double)runs->total >= NOTABLE_PERCENT * table->kernel_ns)
		add_row(table, xt_table_key(kernel), &key,
			&(struct xt_launch_totals){runs->total, runs->count,
						   .spill_bytes = kernel->spill_bytes},
			NULL);
	for (size_t i = 0; i < kernel->launches.count; i++) {
		memcpy(&key, xt_table_key(kernel->launches.records[i]), sizeof key);

		const struct xt_gpu_kind *kind = xt_table_find(&profile->gpus, &key.gpu, sizeof key.gpu);

		add_row(table, xt_table_key(kernel), &key, kernel->launches.records[i],
			kind ? kind->description : NULL);
	}
}

void xt_report_add_bottlenecks(json_t *report, const struct xt_profile *profile, const double given[XT_PEAKS])
{
	const json_t *devices = json_object_get(report, "devices");
	struct table table = {
		xt_set(report, "bottlenecks", json_array()), given,
		(double)xt_sum_rows(json_object_get(report, "kernels"), "total_ns"),
		(double)xt_sum(xt_sum_rows(devices, "busy_ns"), xt_sum_rows(devices, "idle_ns"))};

	/* A collective's kernel spins until the other ranks arrive, and no roof says anything of that. */
	for (size_t i = 0; i < profile->kernels.count; i++) {
		const struct xt_kernel_totals *kernel = profile->kernels.records[i];

		if (!kernel->is_collective && strcmp(xt_table_key(kernel), XT_OTHER_NAME) != 0)
			add_kernel(&table, profile, kernel);
	}
	xt_sort_rows(table.rows, "total_ns");
	if (json_is_true(json_object_get(report, "simulated")) && xt_sum_rows(table.rows, "measured"))
		xt_add_sentence(
			report, "notes",
			xt_sprintf(
				"The counters are simulated too, so rates and verdicts are not physical."));
}

/* For each kernel and bound, the first of its rows, with what is at stake in them all. */
static json_t *join_shapes(const json_t *rows)
{
	json_t *joined = xt_must(json_array()), *seen = xt_must(json_object()), *row;

	for (XT_EACH_ROW(row, rows)) {
		char *key = xt_sprintf("%s %s", xt_get_text(row, "bound"), xt_get_text(row, "name"));
		json_t *first = json_object_get(seen, key);

		if (first)
			xt_set_integer(first, "at_stake_ns",
				       xt_sum(xt_get_integer(first, "at_stake_ns"),
					      xt_get_integer(row, "at_stake_ns")));
		else if (xt_get_integer(row, "at_stake_ns"))
			json_array_append(joined, xt_set(seen, key, json_copy(row)));
		free(key);
	}
	json_decref(seen);
	xt_sort_rows(joined, "at_stake_ns");
	return joined;
}

/* The kernel is taken to have the same share of the critical path as of all kernels' time. */
void xt_find_bottlenecks(json_t *report, struct xt_pace *pace)
{
	json_t *rows = join_shapes(json_object_get(report, "bottlenecks")), *row;
	int64_t kernel_ns = xt_sum_rows(json_object_get(report, "kernels"), "total_ns") -
			    xt_sum_rows(json_object_get(report, "processes"), "collective_ns");

	for (size_t place = 0; place < MOST_FINDINGS && (row = json_array_get(rows, place)); place++) {
		double part = fmin(xt_get_number(row, "at_stake_ns") / (double)xt_max(kernel_ns, 1), 1);
		char *title = xt_sprintf("%s is bound by %s",
					 xt_sentence_name(report, xt_get_text(row, "name")).text,
					 xt_get_text(row, "bound"));

		for (struct xt_runner *runner = pace->runners; runner < pace->runners + pace->count; runner++)
			runner->saving_ns = llround(
				part * (double)runner->process->elapsed.costs[XT_COST_KERNELS].critical_ns);

		json_t *finding = xt_apply_rule(
			report, pace,
			&(struct xt_rule){"bottleneck", title, xt_get_text(row, "next_step"), XT_COSTS,
					  .fixed_evidence = xt_get_text(row, "evidence")});

		if (finding)
			xt_set(finding, "kernel", json_incref(json_object_get(row, "name")));
		free(title);
	}
	json_decref(rows);
}
