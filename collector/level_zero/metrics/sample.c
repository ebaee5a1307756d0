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
	size_t row; /* where its values lie in the batch, plus 1; 0 if they have not been calculated */
	size_t size;
	uint8_t raw[];
};

static struct xt_sample handed_over = {.gap = XT_GAP_HANDED_OVER}, failed = {.gap = XT_GAP_DRIVER_ERROR};

/* The harvester's own. */
static struct {
	zet_typed_value_t *items;
	size_t capacity;
} batch XT_PROCESS_STATE, single XT_PROCESS_STATE;

static struct {
	uint8_t *bytes;
	size_t capacity;
} joined XT_PROCESS_STATE;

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

/* The samples have one layout and one tile. If this fails, each is calculated by itself later. */
static void calculate_together(struct xt_sample *const *samples, size_t count, size_t *used)
{
	const struct xt_layout *layout = samples[0]->layout;
	uint32_t wanted = (uint32_t)count * layout->count, given = wanted, sets = 1, in_set = 0;
	size_t size = 0;

	for (size_t i = 0; i < count; size += samples[i++]->size) {
		if (!XT_GROW(joined.bytes, joined.capacity, size + samples[i]->size))
			return;
		memcpy(joined.bytes + size, samples[i]->raw, samples[i]->size);
	}
	if (!XT_GROW(batch.items, batch.capacity, *used + wanted) ||
	    XT_ZE(zetMetricGroupCalculateMultipleMetricValuesExp)(
		    layout->handle, ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, size, joined.bytes,
		    &sets, &given, &in_set, batch.items + *used) ||
	    sets != 1 || in_set != wanted)
		return;
	for (size_t i = 0; i < count; i++, *used += layout->count)
		samples[i]->row = *used + 1;
}

void xt_samples_calculate(struct xt_sample *const *samples, size_t count)
{
	size_t used = 0;

	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && samples[end]->layout == samples[first]->layout; end++)
			;
		if (end - first > 1 && samples[first]->tiles == 1)
			calculate_together(samples + first, end - first, &used);
	}
}

/* One whole row for each tile. */
struct rows {
	const struct xt_layout *layout;
	const zet_typed_value_t *values;
	uint32_t tiles; /* 0 after a failure */
};

/* Intel's driver aborts if it is offered more sets than the device has tiles. */
static struct rows calculate(const struct xt_sample *sample)
{
	const struct xt_layout *layout = sample->layout;
	uint32_t tiles = sample->tiles, count = tiles * layout->count, counts[XT_MAX_TILES];

	if (sample->row)
		return (struct rows){layout, batch.items + sample->row - 1, 1};
	if (tiles > XT_MAX_TILES || !XT_GROW(single.items, single.capacity, count) ||
	    !XT_TRY(zetMetricGroupCalculateMultipleMetricValuesExp, layout->handle,
		    ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, sample->size, sample->raw, &tiles,
		    &count, counts, single.items) ||
	    tiles > sample->tiles)
		return (struct rows){.layout = layout};
	for (uint32_t tile = 0; tile < tiles; tile++)
		if (counts[tile] != layout->count)
			return (struct rows){.layout = layout};
	return (struct rows){layout, single.items, tiles};
}

static inline __attribute__((always_inline)) struct xt_number number_at(const struct rows *rows,
									uint32_t tile, uint32_t column)
{
	return xt_number_of(&rows->values[tile * rows->layout->count + column]);
}

static struct xt_metric_value *put_tiles_and_total(struct xt_metric_value *at, const struct rows *rows,
						   uint32_t index)
{
	const struct xt_column *column = &rows->layout->columns[index];
	int duration_column = rows->layout->duration_column;
	struct xt_number numbers[XT_MAX_TILES], total;
	double times[XT_MAX_TILES] = {0};

	for (uint32_t tile = 0; tile < rows->tiles; tile++) {
		numbers[tile] = number_at(rows, tile, index);
		*at++ = xt_metric_value_of(column, (int)tile, numbers[tile]);
		if (duration_column >= 0)
			times[tile] = xt_number_as_real(number_at(rows, tile, (uint32_t)duration_column));
	}
	if (xt_total_of(column->total, numbers, times, rows->tiles, &total))
		*at++ = xt_metric_value_of(column, -1, total);
	return at;
}

static uint64_t greatest_in(const struct rows *rows, int column)
{
	uint64_t greatest = 0;

	for (uint32_t tile = 0; column >= 0 && tile < rows->tiles; tile++) {
		struct xt_number number = number_at(rows, tile, (uint32_t)column);

		if (!number.is_real && number.whole > greatest)
			greatest = number.whole;
	}
	return greatest;
}

static enum xt_metric_outcome judge(const struct rows *rows)
{
	if (!rows->tiles)
		return XT_GAP_DRIVER_ERROR;
	for (int i = 0; i < XT_VOIDING_FLAGS; i++)
		if (greatest_in(rows, rows->layout->voiding_columns[i]))
			return XT_GAP_REPORT_LOST;
	return XT_METRICS_MEASURED;
}

size_t xt_sample_evaluate(const struct xt_sample *sample, struct xt_work *work,
			  struct xt_metric_value *values, struct xt_query_times *times)
{
	const struct xt_layout *layout = sample->layout;
	struct rows rows = layout ? calculate(sample) : (struct rows){0};
	struct xt_metric_value *at = values;

	work->metric_outcome = layout ? judge(&rows) : sample->gap;
	if (!rows.tiles || work->metric_outcome != XT_METRICS_MEASURED)
		return 0;
	if (!*sample->has_values)
		*sample->has_values = true;
	*times = (struct xt_query_times){greatest_in(&rows, layout->timestamp_column),
					 greatest_in(&rows, layout->duration_column)};
	*at++ = xt_layout_heading(layout);
	if (rows.tiles == 1)
		at = xt_layout_put_row(at, layout, rows.values, -1);
	for (uint32_t i = 0; rows.tiles > 1 && i < layout->count; i++)
		if (layout->columns[i].name)
			at = put_tiles_and_total(at, &rows, i);
	return (size_t)(at - values);
}
