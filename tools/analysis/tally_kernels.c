/* A kernel's own totals: by name, by shape, and its metrics. */
#include <math.h>

#include "tools/analysis/tally.h"

enum { METRIC_LIMIT = 5 * XT_NAME_LIMIT };

static void read_triple(struct xt_profile *profile, struct xt_token array, int64_t triple[3])
{
	xt_split(array, &profile->parts);
	for (size_t i = 0; i < 3 && i < profile->parts.count; i++)
		triple[i] = xt_token_count(profile->parts.items[i].value, 0);
}

static struct xt_kernel_shape *shape_of(struct xt_profile *profile, struct xt_kernel_totals *kernel,
					const struct xt_read_event *event)
{
	struct {
		struct xt_kernel_totals *kernel;
		int64_t grid[3], block[3];
	} key = {.kernel = kernel};

	read_triple(profile, XT_ARG(event, "grid"), key.grid);
	read_triple(profile, XT_ARG(event, "block"), key.block);
	if (profile->shapes.count >= XT_NAME_LIMIT && !xt_table_find(&profile->shapes, &key, sizeof key))
		key = (__typeof__(key)){.kernel = kernel};

	struct xt_kernel_shape *shape = xt_table_get(&profile->shapes, &key, sizeof key, sizeof *shape);

	if (!shape->kernel) {
		shape->kernel = kernel;
		memcpy(shape->grid, key.grid, sizeof key.grid);
		memcpy(shape->block, key.block, sizeof key.block);
		shape->next = kernel->shapes;
		kernel->shapes = shape;
	}
	return shape;
}

static void tally_metrics(struct xt_profile *profile, struct xt_kernel_totals *kernel,
			  struct xt_token metrics)
{
	xt_split(metrics, &profile->parts);
	for (size_t i = 0; i < profile->parts.count; i++) {
		const struct xt_member *member = &profile->parts.items[i];
		double value;

		if (!member->key.at || !xt_token_real(member->value, &value))
			continue;

		struct xt_metric_totals *metric = xt_profile_row_unless_full(
			profile, &kernel->metrics,
			(struct xt_token){member->key.at - 1, member->key.length + 2}, sizeof *metric,
			profile->metric_count >= METRIC_LIMIT);

		profile->metric_count += !metric->count;
		metric->min = metric->count ? fmin(metric->min, value) : value;
		metric->max = metric->count ? fmax(metric->max, value) : value;
		metric->total += value;
		metric->count++;
	}
}

void xt_tally_kernel(struct xt_profile *profile, const struct xt_read_event *event)
{
	struct xt_kernel_totals *kernel =
		xt_profile_row(profile, &profile->kernels, event->name, sizeof *kernel);

	xt_durations_add(&kernel->durations, event->duration, 1);
	xt_durations_add(&shape_of(profile, kernel, event)->durations, event->duration, 1);
	kernel->simd = xt_max(kernel->simd, xt_token_count(XT_ARG(event, "simd"), 0));
	kernel->slm_bytes = xt_max(kernel->slm_bytes, xt_token_count(XT_ARG(event, "slm_bytes"), 0));
	kernel->private_bytes =
		xt_max(kernel->private_bytes, xt_token_count(XT_ARG(event, "private_bytes"), 0));
	kernel->spill_bytes = xt_max(kernel->spill_bytes, xt_token_count(XT_ARG(event, "spill_bytes"), 0));
	tally_metrics(profile, kernel, XT_ARG(event, "metrics"));
}
