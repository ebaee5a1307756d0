#include "common/metrics/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/metrics/sensors.h"
#include "common/quantity.h"
#include "common/text.h"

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

int xt_interval_parse(const char *text, bool needs_unit, const char *least, const char *most, int64_t *ns,
		      char *fault, size_t fault_size)
{
	int64_t given, least_ns, most_ns;

	if (xt_parse_duration(text, needs_unit, &given) && xt_parse_duration(least, true, &least_ns) &&
	    xt_parse_duration(most, true, &most_ns) && given >= least_ns && given <= most_ns) {
		*ns = given;
		return 0;
	}
	xt_append(fault, fault_size,
		  "\"%.100s\" is not an interval from %s to %s; write a number such as 2.5, then us, ms or s",
		  text, least, most);
	return -EINVAL;
}

int xt_parse_metrics_kernels(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return xt_words_split(&settings->metrics_kernels, value);
}

int xt_parse_metrics_every(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	int every;

	if (!xt_parse_number(value, &every) || !every) {
		xt_append(fault, fault_size, "\"%.100s\" is not a whole number from 1 up", value);
		return -EINVAL;
	}
	settings->metrics_every = (unsigned)every;
	return 0;
}

int xt_parse_metrics_file(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return (settings->metrics_file = strdup(value)) ? 0 : -ENOMEM;
}

int xt_parse_metrics_locks(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return (settings->metrics_locks = strdup(value)) ? 0 : -ENOMEM;
}

/* XPUTRACE_METRICS has been read by now. */
int xt_parse_sample(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	if (!settings->metrics.count)
		return xt_words_split(&settings->sample, value);
	xt_append(fault, fault_size,
		  "a device counts either per kernel or over time, so this cannot go with XPUTRACE_METRICS "
		  "(--metrics); make two runs");
	return -EINVAL;
}

int xt_parse_sample_interval(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	return xt_interval_parse(value, true, "10us", "1s", &settings->sample_interval_ns, fault, fault_size);
}

int xt_parse_sensors(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	struct xt_sensor_list list;
	int status = xt_sensor_list_parse(&list, value, fault, fault_size);

	if (!status)
		settings->sensors = xt_sensor_list_mask(&list);
	return status;
}

int xt_parse_sensor_interval(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	return xt_interval_parse(value, false, "10ms", "60s", &settings->sensor_interval_ns, fault,
				 fault_size);
}
