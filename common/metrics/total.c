#include "common/metrics/total.h"

#include <string.h>

#include "common/text.h"

static bool has_units(const zet_metric_properties_t *metric, const char *units)
{
	return xt_equal_ignoring_case(metric->resultUnits, units);
}

/* The type alone does not tell: Intel's libraries type a share of time as a duration, and a frequency or a
 * set of bits as an event. */
static enum xt_total common_rule(const zet_metric_properties_t *metric)
{
	if (has_units(metric, "percent") || has_units(metric, "%") || has_units(metric, "MHz"))
		return XT_TOTAL_MEAN;
	if (!strcmp(metric->name, "ReportReason"))
		return XT_TOTAL_NONE;
	switch (metric->metricType) {
	case ZET_METRIC_TYPE_DURATION:
	case ZET_METRIC_TYPE_EVENT:
	case ZET_METRIC_TYPE_EVENT_WITH_RANGE:
	case ZET_METRIC_TYPE_THROUGHPUT:
		return XT_TOTAL_SUM;
	case ZET_METRIC_TYPE_RATIO:
		return XT_TOTAL_MEAN;
	case ZET_METRIC_TYPE_FLAG:
		return XT_TOTAL_GREATEST;
	case ZET_METRIC_TYPE_TIMESTAMP:
		return XT_TOTAL_LEAST;
	default:
		return XT_TOTAL_NONE;
	}
}

enum xt_total xt_total_rule(const zet_metric_properties_t *metric)
{
	enum xt_total rule = common_rule(metric);
	bool is_elapsed = metric->metricType == ZET_METRIC_TYPE_DURATION || has_units(metric, "ns") ||
			  !strcmp(metric->name, "GpuCoreClocks");

	return rule == XT_TOTAL_SUM && is_elapsed ? XT_TOTAL_GREATEST : rule;
}

enum xt_total xt_total_rule_over_launches(const zet_metric_properties_t *metric)
{
	enum xt_total rule = common_rule(metric);

	return rule == XT_TOTAL_SUM && has_units(metric, "GBpS") ? XT_TOTAL_MEAN : rule;
}

const char *xt_total_name(enum xt_total rule)
{
	static const char *const names[] = {[XT_TOTAL_SUM] = "sum",
					    [XT_TOTAL_MEAN] = "mean",
					    [XT_TOTAL_LEAST] = "least",
					    [XT_TOTAL_GREATEST] = "greatest"};

	return names[rule];
}

static double mean_of(const struct xt_number *tiles, const double *times, size_t count)
{
	double weighted = 0, plain = 0, time = 0;

	for (size_t i = 0; i < count; i++) {
		plain += xt_number_as_real(tiles[i]);
		if (times[i] > 0) {
			weighted += times[i] * xt_number_as_real(tiles[i]);
			time += times[i];
		}
	}
	return time > 0 ? weighted / time : plain / (double)count;
}

static bool is_less(struct xt_number a, struct xt_number b)
{
	return a.is_real ? a.real < b.real : a.whole < b.whole;
}

bool xt_total_of(enum xt_total rule, const struct xt_number *tiles, const double *times, size_t count,
		 struct xt_number *total)
{
	*total = tiles[0];
	if (count > 1 && rule == XT_TOTAL_MEAN) {
		*total = (struct xt_number){.is_real = true, .real = mean_of(tiles, times, count)};
		return true;
	}
	for (size_t i = 1; i < count; i++) {
		if (rule == XT_TOTAL_NONE || tiles[i].is_real != total->is_real)
			return false;
		if (rule != XT_TOTAL_SUM) {
			if (rule == XT_TOTAL_LEAST ? is_less(tiles[i], *total) : is_less(*total, tiles[i]))
				*total = tiles[i];
		} else if (total->is_real) {
			total->real += tiles[i].real;
		} else if (__builtin_add_overflow(total->whole, tiles[i].whole, &total->whole)) {
			return false;
		}
	}
	return true;
}
