#include "common/metrics/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/metrics/sensors.h"
#include "common/stamp.h"
#include "common/text.h"

static const struct unit {
	const char *name;
	int64_t ns;
} units[] = {
	{"min", INT64_C(60) * XT_SECOND},
	{"s", XT_SECOND},
	{"ms", XT_MILLISECOND},
	{"us", XT_MICROSECOND},
	{"ns", 1},
	{"sec", XT_SECOND},
	{"\u00b5s", XT_MICROSECOND},
	{"\u03bcs", XT_MICROSECOND},
};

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

/* strtod would follow the program's locale. */
static bool scan_decimal(const char **cursor, double *number)
{
	double place = 1;
	bool has_point = false, has_digit = false;

	for (*number = 0; (**cursor >= '0' && **cursor <= '9') || (**cursor == '.' && !has_point);
	     ++*cursor) {
		if (**cursor == '.') {
			has_point = true;
			continue;
		}
		has_digit = true;
		*number = has_point ? *number + (**cursor - '0') * (place /= 10)
				    : 10 * *number + (**cursor - '0');
	}
	return has_digit;
}

static void append_interval(char *text, size_t size, int64_t ns)
{
	const struct unit *unit = units;

	while (ns % unit->ns)
		unit++;
	xt_append(text, size, "%lld%s", (long long)(ns / unit->ns), unit->name);
}

int xt_interval_parse(const char *text, int64_t bare_unit_ns, int64_t least_ns, int64_t most_ns, int64_t *ns,
		      char *fault, size_t fault_size)
{
	const char *rest = text;
	double number;

	while (xt_is_space(*rest))
		rest++;

	char *name = scan_decimal(&rest, &number) ? xt_trimmed_copy(rest, strlen(rest)) : NULL;
	int64_t unit_ns = name && !*name ? bare_unit_ns : 0;

	for (size_t i = 0; name && i < XT_COUNT(units); i++)
		if (xt_equal_ignoring_case(name, units[i].name))
			unit_ns = units[i].ns;
	free(name);
	number = number * (double)unit_ns + 0.5;
	if (unit_ns && number >= (double)least_ns && number < (double)most_ns + 1) {
		*ns = (int64_t)number;
		return 0;
	}
	xt_append(fault, fault_size, "\"%.100s\" is not an interval from ", text);
	append_interval(fault, fault_size, least_ns);
	xt_append(fault, fault_size, " to ");
	append_interval(fault, fault_size, most_ns);
	xt_append(fault, fault_size, "; write a number and us, ms or s, such as 0.5s");
	return -EINVAL;
}

int xt_parse_metrics_include(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return xt_words_split(&settings->metrics_include, value);
}

int xt_parse_metrics_exclude(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	(void)fault, (void)fault_size;
	return xt_words_split(&settings->metrics_exclude, value);
}

int xt_parse_metrics_every(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	const char *rest = value;
	int every;

	if (!xt_scan_number(&rest, 10, &every) || *rest || !every) {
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
		  "(--metrics); "
		  "make two runs");
	return -EINVAL;
}

int xt_parse_sample_interval(struct xt_settings *settings, const char *value, char *fault, size_t fault_size)
{
	return xt_interval_parse(value, 0, INT64_C(10) * XT_MICROSECOND, XT_SECOND,
				 &settings->sample_interval_ns, fault, fault_size);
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
	return xt_interval_parse(value, 0, INT64_C(10) * XT_MILLISECOND, INT64_C(60) * XT_SECOND,
				 &settings->sensor_interval_ns, fault, fault_size);
}
