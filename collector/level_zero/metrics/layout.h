/* What the values of a chosen group mean, and which of them go into the trace. */
#pragma once

#include "common/metrics/catalog.h"
#include "common/metrics/total.h"
#include "writer/metric_record.h"

enum { XT_MAX_WANTED = 255, XT_VOIDING_FLAGS = 6 };

struct xt_column {
	xt_ref name;          /* 0 if it is not wanted */
	uint8_t plain_length; /* as in a value */
	enum xt_total total;
};

struct xt_layout {
	zet_metric_group_handle_t handle;
	xt_ref name, legend;
	uint8_t plain_length;                      /* of the name, as in a value */
	bool samples_stalls;                       /* the first column is the address */
	int duration_column, timestamp_column;     /* -1 if there is none */
	uint64_t ticks_per_second, timestamp_bits; /* as in the group */
	int voiding_columns[XT_VOIDING_FLAGS];     /* flags that say that the other values are wrong, or -1 */
	uint32_t count;
	struct xt_column columns[];
};

/* At most XT_MAX_WANTED columns are wanted. `passes` is as in the legend. NULL without memory. */
struct xt_layout *xt_layout_create(const struct xt_metric_group *group, uint32_t passes);

/* Terminated text in the arena; 0 once that is full. */
xt_ref xt_metric_name(const char *text);

/* The value that goes before the others. */
static inline struct xt_metric_value xt_layout_heading(const struct xt_layout *layout)
{
	return (struct xt_metric_value){.name = layout->name,
					.plain_length = layout->plain_length,
					.tile = XT_NAMES_GROUP,
					.whole = layout->legend};
}

static inline struct xt_metric_value xt_metric_value_of(const struct xt_column *column, int tile,
							struct xt_number number)
{
	return (struct xt_metric_value){.name = column->name,
					.plain_length = column->plain_length,
					.tile = (int16_t)tile,
					.is_real = number.is_real,
					.whole = number.whole};
}

/* The wanted values of a row, as those of a whole device. `left_out` is a column or -1. Returns their end. */
struct xt_metric_value *xt_layout_put_row(struct xt_metric_value *at, const struct xt_layout *layout,
					  const zet_typed_value_t *row, int left_out);
