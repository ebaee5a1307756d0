#include "common/metrics/request.h"

#include "common/metrics/zet.h"

enum xt_counting xt_counting_of(const struct xt_settings *settings)
{
	if (settings->sample.count)
		return XT_COUNT_OVER_TIME;
	return settings->metrics.count || settings->metrics_file ? XT_COUNT_PER_KERNEL : XT_COUNT_NOTHING;
}

zet_metric_group_sampling_type_flags_t xt_sampling_of(const struct xt_settings *settings)
{
	return xt_counting_of(settings) == XT_COUNT_PER_KERNEL ? XT_EVENT_BASED : XT_TIME_BASED;
}
