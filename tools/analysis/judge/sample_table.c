#include "tools/analysis/judge/sample_table.h"

#include <math.h>

#include "tools/analysis/judge/metric_table.h"

static void add_metric(json_t *row, const struct xt_profile *profile, const struct xt_sampled *owner,
		       const struct xt_metric_totals *metric)
{
	struct xt_metric_rule rule = xt_metric_rule_of(profile, xt_table_key(metric), metric->has_fraction);
	bool is_sum = strcmp(rule.over_launches, "sum") == 0;

	xt_set(row, "metric", xt_json_string(xt_table_key(metric)));
	xt_set(row, "rule", xt_json_string(rule.over_launches));
	if (is_sum)
		xt_set_ratio(row, "value", metric->total, 1);
	else if (strcmp(rule.over_launches, "mean") == 0)
		xt_set_ratio(row, "value", metric->weighted_total, metric->weight);
	else if (strcmp(rule.over_launches, "greatest") == 0)
		xt_set_ratio(row, "value", metric->max, 1);
	else
		xt_set_ratio(row, "value", metric->min, strcmp(rule.over_launches, "least") == 0);
	xt_set(row, "units", *rule.units ? xt_json_string(rule.units) : json_null());
	xt_set_ratio(row, "per_s", 1e9 * metric->total, is_sum ? owner->work_ns : 0);
	xt_set_integer(row, "intervals", metric->count);
}

/* How long the work of this name ran in all, or 0 if that is unknown. */
static int64_t time_of(const struct xt_profile *profile, const struct xt_sampled *owner, bool is_range)
{
	const char *name = xt_table_key(owner);
	size_t length = xt_table_key_length(owner);
	const struct xt_place_totals *range = xt_table_find(&profile->ranges, name, length);
	const struct xt_kernel_totals *kernel = xt_table_find(&profile->kernels, name, length);
	const struct xt_copy_totals *copy = xt_table_find(&profile->copies, name, length);

	if (is_range)
		return range ? range->device_ns : 0;
	return kernel ? kernel->durations.total : copy ? copy->durations.total : 0;
}

static int by_work(const void *a, const void *b)
{
	const struct xt_sampled *x = *(void *const *)a, *y = *(void *const *)b;

	return XT_ORDER(y->work_ns, x->work_ns) ?: strcmp(xt_table_key(y), xt_table_key(x));
}

static void add_owners(json_t *rows, const struct xt_profile *profile, const struct xt_table *table,
		       bool is_range)
{
	void **owners = xt_must(calloc(table->count + 1, sizeof *owners));

	for (size_t i = 0; i < table->count; i++)
		owners[i] = table->records[i];
	qsort(owners, table->count, sizeof *owners, by_work);
	for (size_t i = 0; i < table->count; i++) {
		const struct xt_sampled *owner = owners[i];
		double all_ns = (double)time_of(profile, owner, is_range);

		for (size_t k = 0; k < owner->metrics.count; k++) {
			const char *metric = xt_table_key(owner->metrics.records[k]);

			/* That is the intervals' own length. */
			if (strcmp(metric, "GpuTime") == 0)
				continue;

			json_t *row = xt_add_row(rows, "name", xt_table_key(owner));

			xt_set(row, "kind", json_string(is_range ? "range" : "kernel"));
			add_metric(row, profile, owner, owner->metrics.records[k]);
			xt_set_ratio(row, "sampled_percent", 100 * fmin(owner->work_ns, all_ns), all_ns);
		}
	}
	free(owners);
}

void xt_report_add_samples(json_t *report, const struct xt_profile *profile)
{
	json_t *rows = xt_set(report, "samples", json_array());

	add_owners(rows, profile, &profile->sampled_kernels, false);
	if (profile->ranges.count)
		add_owners(rows, profile, &profile->sampled_ranges, true);
}
