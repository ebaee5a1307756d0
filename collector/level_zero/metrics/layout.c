#include "collector/level_zero/metrics/layout.h"

#include <stdlib.h>

#include "collector/core/intern.h"
#include "common/message.h"
#include "writer/formats/event.h"
#include "writer/region.h"

xt_ref xt_metric_name(const char *text)
{
	xt_ref name = xt_name_intern(text);

	return name ? name + (xt_ref)offsetof(struct xt_kernel_name, text) : 0;
}

static uint8_t plain_length(const char *name)
{
	struct xt_text text = xt_text_of_string(name);

	return text.is_plain ? (uint8_t)text.length : 0;
}

static int column_of(const struct xt_metric_group *group, const char *name)
{
	for (uint32_t i = 0; i < group->properties.metricCount; i++)
		if (!strcmp(group->metrics[i].properties.name, name))
			return (int)i;
	return -1;
}

static void add_meaning(struct xt_metric_legend *legend, xt_ref name, const zet_metric_properties_t *metric)
{
	struct xt_metric_meaning meaning = {
		name, xt_metric_name(metric->resultUnits),
		xt_metric_name(xt_total_name(xt_total_rule_over_launches(metric)) ?: "none")};

	if (meaning.units && meaning.over_launches)
		legend->metrics[legend->count++] = meaning;
}

struct xt_layout *xt_layout_create(const struct xt_metric_group *group, uint32_t passes)
{
	uint32_t count = group->properties.metricCount, wanted = 0;
	xt_ref name = xt_metric_name(group->properties.name);
	xt_ref legend = xt_region_allocate(sizeof(struct xt_metric_legend) +
					   count * sizeof(struct xt_metric_meaning));
	struct xt_layout *layout =
		name && legend ? malloc(sizeof *layout + count * sizeof *layout->columns) : NULL;

	if (!layout)
		return NULL;
	((struct xt_metric_legend *)xt_region_at(xt_region, legend))->passes = passes;
	*layout = (struct xt_layout){
		.handle = group->handle,
		.name = name,
		.legend = legend,
		.plain_length = plain_length(group->properties.name),
		.samples_stalls = xt_metric_group_samples_stalls(group),
		.duration_column = column_of(group, "GpuTime"),
		.timestamp_column = column_of(group, "QueryBeginTime"),
		.voiding_columns = {column_of(group, "ReportError"), column_of(group, "ReportLost"),
				    column_of(group, "ReportInconsistent"),
				    column_of(group, "ReportContextMismatch"),
				    column_of(group, "ReportQueryModeMismatch"),
				    column_of(group, "OverrunOccured")},
		.ticks_per_second = group->ticks_per_second,
		.timestamp_bits = group->timestamp_bits,
		.count = count,
	};
	for (uint32_t i = 0; i < count; i++) {
		const zet_metric_properties_t *metric = &group->metrics[i].properties;
		bool is_wanted = group->metrics[i].is_wanted && metric->resultType <= ZET_VALUE_TYPE_BOOL8 &&
				 wanted++ < XT_MAX_WANTED;

		layout->columns[i] = (struct xt_column){is_wanted ? xt_metric_name(metric->name) : 0,
							plain_length(metric->name), xt_total_rule(metric)};
		if (layout->columns[i].name)
			add_meaning(xt_region_at(xt_region, legend), layout->columns[i].name, metric);
	}
	if (wanted > XT_MAX_WANTED)
		xt_warn("only the first %d metrics of %s are kept", XT_MAX_WANTED, group->properties.name);
	return layout;
}

struct xt_metric_value *xt_layout_put_row(struct xt_metric_value *at, const struct xt_layout *layout,
					  const zet_typed_value_t *row, int left_out)
{
	for (int i = 0, count = (int)layout->count; i < count; i++)
		if (layout->columns[i].name && i != left_out)
			*at++ = xt_metric_value_of(&layout->columns[i], -1, xt_number_of(&row[i]));
	return at;
}
