/* What the settings ask of the counters and sensors, and the parsers of those settings. */
#pragma once

#include "common/api.h"
#include "common/settings.h"

/* In XPUTRACE_SAMPLE, the device's group that samples stalls, whatever its name. */
#define XT_STALLS_WORD "stalls"

/* A device's counters serve one of these at a time. */
enum xt_counting { XT_COUNT_NOTHING, XT_COUNT_PER_KERNEL, XT_COUNT_OVER_TIME };

enum xt_counting xt_counting_of(const struct xt_settings *settings);

/* The kind of group that the counting needs. */
zet_metric_group_sampling_type_flags_t xt_sampling_of(const struct xt_settings *settings);

/* As xt_parse_duration, within bounds that are written in the same way. Returns as a setting's parser does.
 */
int xt_interval_parse(const char *text, bool needs_unit, const char *least, const char *most, int64_t *ns,
		      char *fault, size_t fault_size);

/* For the settings table. */
typedef int xt_setting_parser(struct xt_settings *settings, const char *value, char *fault,
			      size_t fault_size);

xt_setting_parser xt_parse_metrics_kernels, xt_parse_metrics_every, xt_parse_metrics_file,
	xt_parse_metrics_locks, xt_parse_sample, xt_parse_sample_interval, xt_parse_sensors,
	xt_parse_sensor_interval;
