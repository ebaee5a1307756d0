/* A query's raw data, and the values that come of it. */
#include <stdlib.h>

#include "collector/level_zero/metrics/meter.h"
#include "collector/level_zero/objects/driver.h"
#include "common/grow.h"
#include "common/process_state.h"

_Static_assert(1 + (1 + XT_MAX_TILES) * XT_MAX_WANTED <= XT_MAX_METRIC_VALUES, "a kernel's values must fit");

struct xt_sample {
	const struct xt_layout *layout; /* NULL for one that only tells of a gap */
	atomic_bool *has_values;        /* in its kernel's tally */
	enum xt_metric_outcome gap;
	uint32_t tiles;
	size_t size;
	uint8_t raw[];
};

static struct xt_sample handed_over = {.gap = XT_GAP_HANDED_OVER}, failed = {.gap = XT_GAP_DRIVER_ERROR};

/* The harvester's own. */
static struct {
	zet_typed_value_t *items;
	size_t capacity;
} typed XT_PROCESS_STATE;

struct xt_sample *xt_sample_read(struct xt_query *query)
{
	const struct xt_meter *meter = query->meter;
	size_t *raw_size = &query->raw_size;

	if (meter->refusal == XT_GAP_HANDED_OVER)
		return &handed_over;
	if (!query->done || query->is_stale ||
	    (!*raw_size && !XT_TRY(zetMetricQueryGetData, query->handle, raw_size, NULL)))
		return &failed;

	struct xt_sample *sample = *raw_size ? malloc(sizeof *sample + *raw_size) : NULL;

	if (!sample)
		return &failed;
	*sample =
		(struct xt_sample){.layout = meter->plan->layouts[query->counts_for],
				   .has_values = &query->tally->of_name->groups[query->counts_for].has_values,
				   .tiles = meter->device->info.tiles,
				   .size = *raw_size};
	if (XT_TRY(zetMetricQueryGetData, query->handle, &sample->size, sample->raw))
		return sample;
	free(sample);
	return &failed;
}

void xt_sample_free(struct xt_sample *sample)
{
	if (sample && sample->layout)
		free(sample);
}

/* Returns the number of tiles, each with one whole row in `typed`; 0 on failure. Intel's driver aborts if it
 * is offered more sets than the device has tiles. */
static uint32_t calculate(const struct xt_sample *sample)
{
	const struct xt_layout *layout = sample->layout;
	uint32_t tiles = sample->tiles, count = tiles * layout->count, counts[XT_MAX_TILES];

	if (tiles > XT_MAX_TILES || !XT_GROW(typed.items, typed.capacity, count) ||
	    !XT_TRY(zetMetricGroupCalculateMultipleMetricValuesExp, layout->handle,
		    ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, sample->size, sample->raw, &tiles,
		    &count, counts, typed.items) ||
	    tiles > sample->tiles)
		return 0;
	for (uint32_t tile = 0; tile < tiles; tile++)
		if (counts[tile] != layout->count)
			return 0;
	return tiles;
}

static struct xt_number number_at(const struct xt_layout *layout, uint32_t tile, uint32_t column)
{
	return xt_number_of(&typed.items[tile * layout->count + column]);
}

static struct xt_metric_value *put_tiles_and_total(struct xt_metric_value *at, const struct xt_layout *layout,
						   uint32_t index, uint32_t tiles)
{
	const struct xt_column *column = &layout->columns[index];
	struct xt_number numbers[XT_MAX_TILES], total;
	double times[XT_MAX_TILES] = {0};

	for (uint32_t tile = 0; tile < tiles; tile++) {
		numbers[tile] = number_at(layout, tile, index);
		*at++ = xt_metric_value_of(column, (int)tile, numbers[tile]);
		if (layout->duration_column >= 0)
			times[tile] =
				xt_number_as_real(number_at(layout, tile, (uint32_t)layout->duration_column));
	}
	if (xt_total_of(column->total, numbers, times, tiles, &total))
		*at++ = xt_metric_value_of(column, -1, total);
	return at;
}

static enum xt_metric_outcome judge(const struct xt_layout *layout, uint32_t tiles)
{
	for (uint32_t i = 0; i < layout->count; i++)
		for (uint32_t tile = 0; layout->columns[i].voids_report && tile < tiles; tile++)
			if (number_at(layout, tile, i).whole)
				return XT_GAP_REPORT_LOST;
	return tiles ? XT_METRICS_MEASURED : XT_GAP_DRIVER_ERROR;
}

static uint64_t greatest_in(const struct xt_layout *layout, int column, uint32_t tiles)
{
	uint64_t greatest = 0;

	for (uint32_t tile = 0; column >= 0 && tile < tiles; tile++) {
		struct xt_number number = number_at(layout, tile, (uint32_t)column);

		if (!number.is_real && number.whole > greatest)
			greatest = number.whole;
	}
	return greatest;
}

size_t xt_sample_evaluate(const struct xt_sample *sample, struct xt_work *work,
			  struct xt_metric_value *values, struct xt_query_times *times)
{
	const struct xt_layout *layout = sample->layout;
	uint32_t tiles = layout ? calculate(sample) : 0;
	struct xt_metric_value *at = values;

	work->metric_outcome = layout ? judge(layout, tiles) : sample->gap;
	if (!layout || work->metric_outcome != XT_METRICS_MEASURED)
		return 0;
	if (!*sample->has_values)
		*sample->has_values = true;
	*times = (struct xt_query_times){greatest_in(layout, layout->timestamp_column, tiles),
					 greatest_in(layout, layout->duration_column, tiles)};
	*at++ = xt_layout_heading(layout);
	for (uint32_t i = 0; i < layout->count; i++) {
		if (layout->columns[i].name && tiles > 1)
			at = put_tiles_and_total(at, layout, i, tiles);
		else if (layout->columns[i].name)
			*at++ = xt_metric_value_of(&layout->columns[i], -1, number_at(layout, 0, i));
	}
	return (size_t)(at - values);
}
