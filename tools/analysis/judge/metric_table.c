#include "tools/analysis/judge/metric_table.h"

#include <fnmatch.h>

#include "common/text.h"

/* For a trace that does not give the rule, by the way that Intel names its metrics. What none of these
 * matches is taken for a share if it has a fraction, and is never summed. */
static const char *rule_by_name(const char *name, const struct xt_metric_totals *metric)
{
	static const struct {
		const char *pattern, *rule;
	} rules[] = {
		{"*UTILIZATION*", "mean"},
		{"*OCCUPANCY*", "mean"},
		{"*_RATE*", "mean"},
		{"*MHz", "mean"},
		{"*_ACTIVE", "mean"},
		{"*_STALL", "mean"},
		{"*BUSY", "mean"},
		{"*Busy", "mean"},
		{"GpuTime", "sum"},
		{"GpuCoreClocks", "sum"},
		{"*_BYTE_*", "sum"},
		{"*_COUNT", "sum"},
		{"*_INST_EXECUTED_*", "sum"},
		{"*_HIT", "sum"},
		{"*_MISS", "sum"},
		{"*_ACCESS", "sum"},
		{"*_READ", "sum"},
		{"*_WRITE", "sum"},
	};

	for (size_t i = 0; i < XT_COUNT(rules) && !metric->has_fraction; i++)
		if (fnmatch(rules[i].pattern, name, 0) == 0)
			return rules[i].rule;
	return metric->has_fraction ? "mean" : "none";
}

static void add_metric(json_t *rows, const struct xt_profile *profile, const struct xt_kernel_totals *kernel,
		       const struct xt_metric_totals *metric)
{
	const char *name = xt_table_key(metric);
	const struct xt_metric_rule *said = xt_table_find(&profile->metric_rules, name, strlen(name));
	const char *rule = said && *said->over_launches ? said->over_launches : rule_by_name(name, metric);
	bool is_weighted = strcmp(rule, "mean") == 0 && metric->weight;
	json_t *row = xt_add_row(rows, "name", xt_table_key(kernel));

	xt_set(row, "metric", xt_json_string(name));
	xt_set_integer(row, "count", metric->count);
	xt_set_ratio(row, "mean", is_weighted ? metric->weighted_total : metric->total,
		     is_weighted ? metric->weight : (double)metric->count);
	xt_set(row, "min", json_real(metric->min));
	xt_set(row, "max", json_real(metric->max));
	xt_set_ratio(row, "total", metric->total, strcmp(rule, "sum") == 0);
	xt_set(row, "units", said && *said->units ? xt_json_string(said->units) : json_null());
}

static int by_time(const void *a, const void *b)
{
	const struct xt_kernel_totals *x = *(void *const *)a, *y = *(void *const *)b;

	return XT_ORDER(y->durations.total, x->durations.total) ?: strcmp(xt_table_key(x), xt_table_key(y));
}

void xt_add_metric_rows(json_t *rows, const struct xt_profile *profile)
{
	size_t count = profile->kernels.count;

	if (!profile->metric_count)
		return;

	void **kernels = memcpy(xt_must(calloc(count, sizeof *kernels)), profile->kernels.records,
				count * sizeof *kernels);

	qsort(kernels, count, sizeof *kernels, by_time);
	for (size_t i = 0; i < count; i++) {
		const struct xt_kernel_totals *kernel = kernels[i];

		for (size_t k = 0; k < kernel->metrics.count; k++)
			add_metric(rows, profile, kernel, kernel->metrics.records[k]);
	}
	free(kernels);
}
