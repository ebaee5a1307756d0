#include "tools/analysis/tally/kernels.h"

#include <stdio.h>

#include "common/inlining.h"
#include "tools/analysis/base/communication.h"
#include "tools/analysis/tally/launches.h"
#include "tools/analysis/tally/work.h"

static void read_triple(const struct xt_value *array, int64_t triple[3])
{
	size_t count = 0;

	for (XT_EACH_PART(size, array))
		if (count < 3)
			triple[count++] = xt_as_count(size, 0);
}

static XT_APART void tally_metrics(struct xt_profile *profile, struct xt_kernel_totals *kernel,
				   const struct xt_value *metrics, double ns)
{
	double value;

	for (XT_EACH_PART(metric, metrics))
		if (metric->key && xt_as_real(metric, &value))
			xt_profile_add_metric(
				profile, kernel, xt_value_key(metric),
				&(struct xt_metric_totals){1, value, value, value, value * ns, ns,
							   value != (double)xt_as_count(metric, 0)});
}

/* Reads what is the same each time that a kernel is launched alike. False without memory. */
static bool find_rows(struct xt_tally *tally, const struct xt_trace_event *event, struct xt_launch_rows *rows)
{
	struct xt_profile *profile = &tally->profile;

	if (!xt_tally_work_rows(tally, event, &profile->kernels, sizeof(struct xt_kernel_totals),
				&rows->work))
		return false;

	struct xt_kernel_totals *kernel = rows->work.totals;
	const struct xt_value *aot = XT_ARG(event, "aot");
	struct xt_shape shape = {0};

	if (!kernel->durations.count)
		kernel->is_collective = xt_kernel_is_collective(xt_text_of_string(xt_table_key(kernel)));
	read_triple(XT_ARG(event, "grid"), shape.grid);
	read_triple(XT_ARG(event, "block"), shape.block);
	rows->runs = xt_profile_shape(profile, kernel, &shape);
	if (!rows->runs)
		return false;
	rows->simd = xt_as_count(XT_ARG(event, "simd"), 0);
	rows->slm_bytes = xt_as_count(XT_ARG(event, "slm_bytes"), 0);
	rows->spill_bytes = xt_as_count(XT_ARG(event, "spill_bytes"), 0);
	rows->registers = xt_as_count(XT_ARG(event, "registers"), 0);
	kernel->simd = xt_max(kernel->simd, rows->simd);
	kernel->slm_bytes = xt_max(kernel->slm_bytes, rows->slm_bytes);
	kernel->private_bytes = xt_max(kernel->private_bytes, xt_as_count(XT_ARG(event, "private_bytes"), 0));
	kernel->spill_bytes = xt_max(kernel->spill_bytes, rows->spill_bytes);
	kernel->registers = xt_max(kernel->registers, rows->registers);
	if (aot)
		*(xt_is_true(aot) ? &kernel->has_aot_runs : &kernel->has_jit_runs) = true;
	xt_tally_note_rows(tally, event, rows, sizeof *rows);
	return true;
}

XT_ONE_PIECE void xt_tally_kernel(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_launch_rows found;
	const struct xt_launch_rows *rows = event->rows && *event->rows ? *event->rows : &found;

	if (rows == &found && !find_rows(tally, event, &found))
		return;

	struct xt_kernel_totals *kernel = rows->work.totals;
	struct xt_device_use *device = rows->work.device;
	int64_t ns = event->end - event->start;
	bool is_collective =
		kernel->is_collective || xt_range_is_collective(xt_as_text(XT_ARG(event, "range")));

	xt_tally_work(tally, event, &rows->work, XT_ARG(event, "kernel_id"),
		      is_collective       ? XT_DOING_COLLECTIVE
		      : rows->spill_bytes ? XT_DOING_SPILLING_KERNEL
					  : XT_DOING_KERNEL);
	device->kernel_count++;
	device->kernel_ns = xt_sum(device->kernel_ns, ns);
	profile->lacks_memory |=
		!xt_durations_add(&kernel->durations, ns, 1) || !xt_durations_add(rows->runs, ns, 1);
	xt_tally_launch(profile, rows, event);
	if (XT_ARG(event, "metrics"))
		tally_metrics(profile, kernel, XT_ARG(event, "metrics"), (double)ns);
}

static void copy_text(char *to, size_t size, const struct xt_value *value)
{
	snprintf(to, size, "%.*s", (int)xt_as_text(value).length, xt_as_text(value).bytes);
}

void xt_tally_metric_group(struct xt_tally *tally, const struct xt_trace_event *event)
{
	const struct xt_value *metrics = XT_ARG(event, "metrics");

	for (XT_EACH_PART(metric, metrics)) {
		struct xt_metric_rule *rule =
			metric->key ? xt_profile_row(&tally->profile, &tally->profile.metric_rules,
						     xt_value_key(metric), sizeof *rule)
				    : NULL;

		if (rule) {
			copy_text(rule->units, sizeof rule->units, XT_MEMBER(metric, "units"));
			copy_text(rule->over_launches, sizeof rule->over_launches,
				  XT_MEMBER(metric, "over_launches"));
		}
	}
}
