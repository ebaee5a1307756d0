#include "tools/analysis/judge/metric_table.h"

#include <fnmatch.h>

#include "common/text.h"

/* For a trace that does not give the rule, by the way that Intel names its metrics. What none of these
 * matches is taken for a share if it has a fraction, and is never summed. */
static const char *rule_by_name(const char *name, bool has_fraction)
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

	for (size_t i = 0; i < XT_COUNT(rules) && !has_fraction; i++)
		if (fnmatch(rules[i].pattern, name, 0) == 0)
			return rules[i].rule;
	return has_fraction ? "mean" : "none";
}

struct xt_metric_rule xt_metric_rule_of(const struct xt_profile *profile, const char *name, bool has_fraction)
{
	const struct xt_metric_rule *said = xt_table_find(&profile->metric_rules, name, strlen(name));
	struct xt_metric_rule rule = said ? *said : (struct xt_metric_rule){0};

	if (!*rule.over_launches)
		xt_append(rule.over_launches, sizeof rule.over_launches, "%s",
			  rule_by_name(name, has_fraction));
	return rule;
}

static void add_metric(json_t *rows, const struct xt_profile *profile, const struct xt_kernel_totals *kernel,
		       const struct xt_metric_totals *metric)
{
	const char *name = xt_table_key(metric);
	struct xt_metric_rule rule = xt_metric_rule_of(profile, name, metric->has_fraction);
	bool is_weighted = strcmp(rule.over_launches, "mean") == 0 && metric->weight;
	json_t *row = xt_add_row(rows, "name", xt_table_key(kernel));

	xt_set(row, "metric", xt_json_string(name));
	xt_set_integer(row, "count", metric->count);
	xt_set_ratio(row, "mean", is_weighted ? metric->weighted_total : metric->total,
		     is_weighted ? metric->weight : (double)metric->count);
	xt_set(row, "min", json_real(metric->min));
	xt_set(row, "max", json_real(metric->max));
	xt_set_ratio(row, "total", metric->total, strcmp(rule.over_launches, "sum") == 0);
	xt_set(row, "units", *rule.units ? xt_json_string(rule.units) : json_null());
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
