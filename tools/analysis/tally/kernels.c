#include "tools/analysis/tally/kernels.h"

#include <stdio.h>

#include "common/inlining.h"
#include "tools/analysis/base/communication.h"
#include "tools/analysis/tally/launches.h"
#include "tools/analysis/tally/spans.h"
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

XT_ONE_PIECE void xt_tally_kernel(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_kernel_totals *kernel =
		xt_profile_row(profile, &profile->kernels, event->name, sizeof *kernel);
	struct xt_text range = xt_as_text(XT_ARG(event, "range"));
	int64_t ns = event->end - event->start;
	struct xt_shape shape = {0};

	if (!kernel)
		return;
	if (!kernel->durations.count)
		kernel->is_collective = xt_kernel_is_collective(xt_text_of_string(xt_table_key(kernel)));
	read_triple(XT_ARG(event, "grid"), shape.grid);
	read_triple(XT_ARG(event, "block"), shape.block);

	struct xt_durations *runs = xt_profile_shape(profile, kernel, &shape);
	bool is_collective = kernel->is_collective || xt_range_is_collective(range);
	struct xt_device_use *device = xt_tally_work(tally, event, XT_ARG(event, "kernel_id"), is_collective);
	int64_t spill_bytes = xt_as_count(XT_ARG(event, "spill_bytes"), 0);
	const struct xt_value *aot = XT_ARG(event, "aot");

	if (!runs || !device)
		return;
	xt_samples_add_work(&tally->samples, profile, event, kernel);
	xt_tally_work_span(tally, event,
			   is_collective ? XT_DOING_COLLECTIVE
			   : spill_bytes ? XT_DOING_SPILLING_KERNEL
					 : XT_DOING_KERNEL,
			   kernel);
	device->kernel_count++;
	device->kernel_ns = xt_sum(device->kernel_ns, ns);
	profile->lacks_memory |=
		!xt_durations_add(&kernel->durations, ns, 1) || !xt_durations_add(runs, ns, 1);
	kernel->simd = xt_max(kernel->simd, xt_as_count(XT_ARG(event, "simd"), 0));
	kernel->slm_bytes = xt_max(kernel->slm_bytes, xt_as_count(XT_ARG(event, "slm_bytes"), 0));
	kernel->private_bytes = xt_max(kernel->private_bytes, xt_as_count(XT_ARG(event, "private_bytes"), 0));
	kernel->spill_bytes = xt_max(kernel->spill_bytes, spill_bytes);
	kernel->registers = xt_max(kernel->registers, xt_as_count(XT_ARG(event, "registers"), 0));
	if (aot)
		*(xt_is_true(aot) ? &kernel->has_aot_runs : &kernel->has_jit_runs) = true;
	xt_tally_launch(profile, kernel, (const void *)xt_table_key(runs), device, event);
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
