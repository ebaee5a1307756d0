#include "common/metrics/total.h"

#include "common/text.h"

/* The type alone does not tell: a share of time may be typed as a duration, and a frequency as an event. */
enum xt_total xt_total_rule(const zet_metric_properties_t *metric)
{
	static const char *const averaged_units[] = {"percent", "%", "MHz"};

	for (size_t i = 0; i < XT_COUNT(averaged_units); i++)
		if (xt_equal_ignoring_case(metric->resultUnits, averaged_units[i]))
			return XT_TOTAL_MEAN;
	switch (metric->metricType) {
	case ZET_METRIC_TYPE_EVENT:
	case ZET_METRIC_TYPE_EVENT_WITH_RANGE:
	case ZET_METRIC_TYPE_THROUGHPUT:
		return XT_TOTAL_SUM;
	case ZET_METRIC_TYPE_RATIO:
		return XT_TOTAL_MEAN;
	case ZET_METRIC_TYPE_DURATION: /* the tiles run side by side */
	case ZET_METRIC_TYPE_FLAG:
		return XT_TOTAL_GREATEST;
	case ZET_METRIC_TYPE_TIMESTAMP:
		return XT_TOTAL_LEAST;
	default:
		return XT_TOTAL_NONE;
	}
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
