#include "tools/analysis/judge/metric_table.h"

#include <fnmatch.h>

#include "common/text.h"

/* For a trace that does not give a metric's units and rule, by the way that Intel names its metrics. The
 * first that matches applies. */
static const struct naming {
	const char *pattern, *rule, *units;
} namings[] = {
	{"*UTILIZATION*", "mean", "percent"},
	{"*OCCUPANCY*", "mean", "percent"},
	{"*_BYTE_*_RATE", "mean", "GBpS"},
	{"*_RATE*", "mean", NULL},
	{"*MHz", "mean", "MHz"},
	{"*_ACTIVE", "mean", "percent"},
	{"*_STALL", "mean", "percent"},
	{"*BUSY", "mean", NULL},
	{"*Busy", "mean", "percent"},
	{"GpuTime", "sum", "ns"},
	{"GpuCoreClocks", "sum", "cycles"},
	{"GpuSliceClocksCount", "sum", "events"},
	{"*_BYTE_*", "sum", "bytes"},
	{"*_COUNT", "sum", "events"},
	{"*_INST_EXECUTED_*", "sum", "events"},
	{"*_HIT", "sum", "events"},
	{"*_MISS", "sum", "events"},
	{"*_ACCESS", "sum", "events"},
	{"*_READ", "sum", "events"},
	{"*_WRITE", "sum", "events"},
	{"*", "none", NULL},
};

/* What has a fraction is taken for a share or a rate, and is never summed. */
struct xt_metric_rule xt_metric_rule_of(const struct xt_profile *profile, const char *name, bool has_fraction)
{
	const struct xt_metric_rule *said = xt_table_find(&profile->metric_rules, name, strlen(name));
	struct xt_metric_rule rule = said ? *said : (struct xt_metric_rule){0};
	const struct naming *naming = namings;

	if (*rule.over_launches)
		return rule;
	while (fnmatch(naming->pattern, name, 0))
		naming++;
	xt_append(rule.over_launches, sizeof rule.over_launches, "%s", has_fraction ? "mean" : naming->rule);
	if (!*rule.units && naming->units && strcmp(rule.over_launches, naming->rule) == 0)
		xt_append(rule.units, sizeof rule.units, "%s", naming->units);
	return rule;
}

/* The state of a query, and what only graphics work moves. */
static bool is_beside_the_point(const char *name)
{
	static const char *const patterns[] = {"Report*",       "Query*",
					       "MidQuery*",     "CoreFrequency*",
					       "Overrun*",      "ResultUncertainty",
					       "IA_*",          "RASTERIZER_*",
					       "*_RENDER_*",    "[VHDGP]sThreads",
					       "*Pixels*",      "*DepthTestFails",
					       "Samples[KWB]*", "COLOR_*",
					       "Z_*",           "AMFS_*",
					       "XVE_STALL_PS_*"};

	for (size_t i = 0; i < XT_COUNT(patterns); i++)
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	return false;
}

/* Each of Intel's groups starts with these. Without them, the user has named the metrics one by one. */
static bool has_whole_group(const struct xt_kernel_totals *kernel)
{
	static const char *const names[] = {"GpuTime", "GpuCoreClocks", "AvgGpuCoreFrequencyMHz"};

	for (size_t i = 0; i < XT_COUNT(names); i++)
		if (!xt_table_find(&kernel->metrics, names[i], strlen(names[i])))
			return false;
	return true;
}

static void add_metric(json_t *rows, const struct xt_profile *profile, const struct xt_kernel_totals *kernel,
		       const struct xt_metric_totals *metric)
{
	struct xt_metric_rule rule = xt_metric_rule_of(profile, xt_table_key(metric), metric->has_fraction);
	bool is_weighted = strcmp(rule.over_launches, "mean") == 0 && metric->weight;
	json_t *row = xt_add_row(rows, "name", xt_table_key(kernel));

	xt_set(row, "metric", xt_json_string(xt_table_key(metric)));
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

void xt_add_metric_rows(json_t *rows, const struct xt_profile *profile, bool wants_all)
{
	size_t count = profile->kernels.count;

	if (!profile->metric_count || !count)
		return;

	void **kernels = memcpy(xt_must(calloc(count, sizeof *kernels)), profile->kernels.records,
				count * sizeof *kernels);

	qsort(kernels, count, sizeof *kernels, by_time);
	for (size_t i = 0; i < count; i++) {
		const struct xt_kernel_totals *kernel = kernels[i];
		bool shows_all = wants_all || !has_whole_group(kernel);

		for (size_t k = 0; k < kernel->metrics.count; k++)
			if (shows_all || !is_beside_the_point(xt_table_key(kernel->metrics.records[k])))
				add_metric(rows, profile, kernel, kernel->metrics.records[k]);
	}
	free(kernels);
}
