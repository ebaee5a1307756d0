/* Calculating a group's values from raw data. */
#include <string.h>

#include "metric.h"

#define BYTES_PER_LINE 64

/* Raw data taken apart. */
struct report_sets {
	uint32_t count;
	uint32_t report_counts[SIM_MAX_TILES];
	uint32_t total_reports;
	const uint8_t *reports;
};

static ze_result_t unpack(const uint8_t *raw, size_t size, struct report_sets *sets)
{
	struct sim_raw_header header = {0};

	if (size == 0 || !raw)
		return ZE_RESULT_NOT_READY;
	memcpy(&header, raw, size < sizeof(header) ? 0 : sizeof(header));
	size_t skipped = header.magic == SIM_HEADER_MAGIC ? sizeof(header) : 0;
	uint64_t listed = 0;

	*sets = (struct report_sets){.count = skipped ? SIM_MAX_TILES : 1, .reports = raw + skipped};
	sets->total_reports = (uint32_t)((size - skipped) / sizeof(struct sim_report));
	for (uint32_t i = 0; i < sets->count; i++) {
		sets->report_counts[i] = skipped ? header.report_counts[i] : sets->total_reports;
		listed += sets->report_counts[i];
	}
	if (listed == 0 || listed * sizeof(struct sim_report) != size - skipped)
		return ZE_RESULT_ERROR_INVALID_SIZE;
	return ZE_RESULT_SUCCESS;
}

static zet_typed_value_t evaluate(const struct sim_metric *metric, const struct sim_report *report)
{
	if (!metric->type->count)
		return (zet_typed_value_t){ZET_VALUE_TYPE_FLOAT32, {.fp32 = metric->type->ratio(report)}};
	uint64_t count = metric->type->count(report);

	if (metric->bank != SIM_ALL_BANKS)
		count = count * (metric->bank + 1) / 10;
	return (zet_typed_value_t){ZET_VALUE_TYPE_UINT64,
				   {.ui64 = metric->in_bytes ? count * BYTES_PER_LINE : count}};
}

/* Stall samples of one instruction share a row. Returns whether there was one to add to. */
static bool add_to_row(const struct sim_metric_group *group, const struct sim_report *report,
		       zet_typed_value_t *row, const zet_typed_value_t *end)
{
	while (row < end && row->value.ui64 != report->ip)
		row += group->metric_count;
	for (uint32_t i = 1; row < end && i < group->metric_count; i++)
		row[i].value.ui64 += evaluate(group->metrics[i], report).value.ui64;
	return row < end;
}

/* Calculates as many whole rows as fit in *value_count, and corrects it and the sets' counts to what was
 * done. */
static ze_result_t calculate(const struct sim_metric_group *group, struct report_sets *sets,
			     uint32_t *value_count, zet_typed_value_t *values)
{
	const uint8_t *next = sets->reports;
	zet_typed_value_t *value = values;

	if (group->is_open || !group->metric_count)
		return sim_misuse("metric group %p is not closed", (const void *)group);
	for (uint32_t set = 0; set < sets->count; set++) {
		zet_typed_value_t *first = value;

		for (uint32_t i = 0; i < sets->report_counts[set]; i++, next += sizeof(struct sim_report)) {
			struct sim_report report;

			memcpy(&report, next, sizeof(report));
			if (report.magic != SIM_REPORT_MAGIC)
				return ZE_RESULT_ERROR_UNKNOWN;
			if (report.counted_for && report.counted_for != group->type)
				return sim_misuse("the data was counted for %s", report.counted_for->name);
			if ((group->type->source == SIM_STALLS && add_to_row(group, &report, first, value)) ||
			    *value_count - (value - values) < group->metric_count)
				continue;
			for (uint32_t column = 0; column < group->metric_count; column++)
				*value++ = evaluate(group->metrics[column], &report);
		}
		sets->report_counts[set] = (uint32_t)(value - first) / group->metric_count;
	}
	*value_count = (uint32_t)(value - values);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupCalculateMetricValues(zet_metric_group_handle_t handle,
						zet_metric_group_calculation_type_t type, size_t size,
						const uint8_t *raw, uint32_t *value_count,
						zet_typed_value_t *values)
{
	SIM_ENTER_UNLESS(SIM_PEEK(metric_group, handle));
	SIM_GET(metric_group, group, handle);
	struct report_sets sets;

	SIM_TRY(unpack(raw, size, &sets));
	if (sets.count > 1)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (*value_count && values)
		return calculate(group, &sets, value_count, values);
	*value_count = sets.total_reports * group->metric_count;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricGroupCalculateMultipleMetricValuesExp(zet_metric_group_handle_t handle,
							   zet_metric_group_calculation_type_t type,
							   size_t size, const uint8_t *raw,
							   uint32_t *set_count, uint32_t *value_count,
							   uint32_t *values_per_set,
							   zet_typed_value_t *values)
{
	SIM_ENTER_UNLESS(SIM_PEEK(metric_group, handle));
	SIM_GET(metric_group, group, handle);
	struct report_sets sets;

	SIM_TRY(unpack(raw, size, &sets));
	if (*set_count == 0 || *value_count == 0 || !values) {
		*set_count = sets.count;
		*value_count = sets.total_reports * group->metric_count;
		return ZE_RESULT_SUCCESS;
	}
	if (sets.count > 1 && *set_count > sets.count)
		return sim_misuse("%u sets are more than the device has tiles, which aborts Intel's driver",
				  *set_count);
	sets.count = sim_fit(set_count, values, sets.count);
	SIM_TRY(calculate(group, &sets, value_count, values));
	for (uint32_t i = 0; i < sets.count; i++)
		values_per_set[i] = sets.report_counts[i] * group->metric_count;
	return ZE_RESULT_SUCCESS;
}
