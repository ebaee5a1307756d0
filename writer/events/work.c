#include "writer/events/work.h"

#include "common/message.h"
#include "writer/events/metrics.h"
#include "writer/events/names.h"
#include "writer/events/ranges.h"
#include "writer/events/tracks.h"

_Static_assert(sizeof(struct xt_launch) % 8 == 0, "a launch is compared in words");

static const struct xt_text categories[] = {
#define CATEGORY(literal)                                                                                    \
	{                                                                                                    \
		literal, sizeof(literal) - 1, true                                                           \
	}
	[XT_WORK_KERNEL] = CATEGORY("kernel"),
	[XT_WORK_COPY] = CATEGORY("gpu_memcpy"),
	[XT_WORK_FILL] = CATEGORY("gpu_memset"),
	[XT_WORK_BARRIER] = CATEGORY("gpu_barrier"),
#undef CATEGORY
};

static struct xt_value *put_triple(struct xt_value *at, struct xt_text key, uint32_t x, uint32_t y,
				   uint32_t z)
{
	at = xt_put(at, key, XT_VALUE_ARRAY, 0);
	at = xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, x);
	at = xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, y);
	at = xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, z);
	return xt_put_end(at, XT_VALUE_ARRAY);
}

/* These two are what a kernel's slice shares with those of its tiles. */
static struct xt_value *put_id(struct xt_value *at, const struct xt_work *work)
{
	return xt_put(at, work->kind == XT_WORK_KERNEL ? XT_PLAIN("kernel_id") : XT_PLAIN("command_id"),
		      XT_VALUE_UNSIGNED, work->id);
}

static struct xt_value *put_place(struct xt_value *at, const struct xt_work *work,
				  const struct xt_device_label *device)
{
	const uint32_t *grid = work->launch.grid;

	at = xt_put(at, XT_PLAIN("device"), XT_VALUE_UNSIGNED, (uint64_t)device->index);
	if (work->kind == XT_WORK_KERNEL && (grid[0] | grid[1] | grid[2]))
		at = put_triple(at, XT_PLAIN("grid"), grid[0], grid[1], grid[2]);
	return at;
}

static struct xt_value *put_launch(struct xt_value *at, const struct xt_launch *launch)
{
	at = put_triple(at, XT_PLAIN("block"), launch->block[0], launch->block[1], launch->block[2]);
	if (launch->batch)
		at = xt_put(at, XT_PLAIN("batch"), XT_VALUE_UNSIGNED, launch->batch);
	if (launch->compiled)
		at = xt_put(at, XT_PLAIN("aot"), XT_VALUE_BOOL, launch->compiled == XT_COMPILED_AHEAD);
	if (!launch->simd) /* the driver did not give the kernel's properties */
		return at;
	at = xt_put(at, XT_PLAIN("simd"), XT_VALUE_UNSIGNED, launch->simd);
	if (launch->register_eights)
		at = xt_put(at, XT_PLAIN("registers"), XT_VALUE_UNSIGNED,
			    UINT64_C(8) * launch->register_eights);
	at = xt_put(at, XT_PLAIN("slm_bytes"), XT_VALUE_UNSIGNED, launch->slm_bytes);
	at = xt_put(at, XT_PLAIN("private_bytes"), XT_VALUE_UNSIGNED, launch->private_bytes);
	return xt_put(at, XT_PLAIN("spill_bytes"), XT_VALUE_UNSIGNED, launch->spill_bytes);
}

static struct xt_value *put_transfer(struct xt_value *at, const struct xt_work *work, int64_t ns)
{
	uint64_t bytes = work->transfer.bytes;

	if (work->kind == XT_WORK_COPY)
		at = xt_put_text(at, XT_PLAIN("direction"), xt_transfer_direction(&work->transfer));
	if (bytes)
		at = xt_put(at, XT_PLAIN("bytes"), XT_VALUE_UNSIGNED, bytes);
	if (bytes && ns)
		at = xt_put_real(at, XT_PLAIN("memory bandwidth (GB/s)"), (double)bytes / (double)ns);
	return at;
}

static struct xt_value *put_waits(struct xt_value *at, const uint64_t *ids, size_t count)
{
	if (!count)
		return at;
	at = xt_put(at, XT_PLAIN("waited_for"), XT_VALUE_ARRAY, 0);
	for (size_t i = 0; i < count; i++)
		at = xt_put(at, XT_NO_KEY, XT_VALUE_UNSIGNED, ids[i]);
	return xt_put_end(at, XT_VALUE_ARRAY);
}

static struct xt_value *put_serialised(struct xt_trace *trace, struct xt_value *at,
				       const struct xt_work_record *record)
{
	bool was_held_up = xt_tracks_was_held_up(trace, record);

	if (was_held_up && !trace->is_trial && !trace->has_told_of_barriers) {
		trace->has_told_of_barriers = true;
		xt_warn(XT_SERIALISED_NOTE);
	}
	return was_held_up || record->work.is_serialised
		       ? xt_put(at, XT_PLAIN("serialised"), XT_VALUE_BOOL, true)
		       : at;
}

/* What is the same each time that a kernel is launched alike. */
static struct xt_value *put_description(struct xt_trace *trace, struct xt_trace_event *slice,
					const struct xt_work *work)
{
	const struct xt_device_label *device = xt_region_at(trace->region, work->device);
	struct xt_value *at = trace->values.items;
	/* A stream has one device. */
	struct xt_repeat_key key = {trace->format.restarts, (uint64_t)work->stream << 16 | XT_RECORD_WORK,
				    &work->launch, sizeof work->launch / 8};
	struct xt_repeat *repeat = work->kind == XT_WORK_KERNEL ? xt_repeat_find(trace->repeats, key) : NULL;

	slice->written = xt_repeat_text(repeat);
	slice->rows = repeat && trace->summarizer ? &repeat->rows : NULL;
	if (slice->written || (slice->rows && *slice->rows))
		return at;
	at = put_place(at, work, device);
	if (work->kind == XT_WORK_KERNEL)
		at = put_launch(at, &work->launch);
	else if (work->kind != XT_WORK_BARRIER)
		at = put_transfer(at, work, slice->end - slice->start);
	if (device->is_sub_device)
		at = xt_put(at, XT_PLAIN("tile"), XT_VALUE_UNSIGNED, (uint64_t)device->tile);
	slice->values_end = at = xt_put(at, XT_PLAIN("stream"), XT_VALUE_UNSIGNED, work->stream);
	xt_trace_keep_parts(trace, repeat, slice, false);
	return at;
}

bool xt_add_work(struct xt_trace *trace, const struct xt_work_record *record)
{
	const struct xt_work *work = &record->work;
	const struct xt_device_label *device = xt_region_at(trace->region, work->device);
	const struct xt_span *tiles = xt_work_record_tiles(record);
	const struct xt_metric_value *metrics = xt_work_record_metrics(record);
	struct xt_range *range = xt_range_find(trace, work->range);
	int64_t submitted = xt_trace_time(trace, work->submitted),
		start = xt_trace_time(trace, record->header.start);
	/* The two clocks' error can put work just before the call that submitted it, where it would lose its
	 * arrow. */
	int64_t shift = start > submitted ? 0 : submitted + 1 - start;
	bool has_source = work->has_arrow && work->submitted >= trace->region->window.cutoff;
	struct xt_trace_event slice = {
		.phase = XT_PHASE_SLICE,
		.flow = has_source ? XT_FLOW_IN : XT_FLOW_NONE,
		.flow_id = work->correlation,
		.flow_index = work->index,
		.category = categories[work->kind],
		.name = xt_work_name(&trace->kernel_names, trace->region, work),
		.start = start + shift,
		.end = xt_trace_time(trace, record->end) + shift,
		.values = trace->values.items,
	};

	xt_tracks_place(trace, &slice, work, XT_TRACK_WORK);
	if (record->metric_count)
		xt_add_metric_legend(trace, metrics, slice.pid);

	struct xt_value *at = put_id(put_description(trace, &slice, work), work);

	at = xt_put(at, XT_PLAIN("correlation"), XT_VALUE_UNSIGNED, work->correlation);
	at = xt_put(at, XT_PLAIN("since_append"), XT_VALUE_DURATION,
		    (uint64_t)(slice.start - xt_trace_time(trace, work->appended)));
	at = xt_put(at, XT_PLAIN("since_submit"), XT_VALUE_DURATION, (uint64_t)(slice.start - submitted));
	if (range)
		at = xt_put_range(at, range, work);
	at = put_waits(at, xt_work_record_waits(record), record->wait_count);
	at = put_serialised(trace, at, record);
	if (work->metric_outcome)
		at = xt_put_metric_outcome(trace, at, work, metrics);
	slice.values_end = xt_put_metrics(trace, at, metrics, record->metric_count, -1);
	xt_trace_add(trace, &slice);
	trace->cursor.in_text++;
	if (range)
		xt_range_add_work(trace, range, work, &(struct xt_span){slice.start, slice.end});

	slice.flow = XT_FLOW_NONE;
	slice.written = NULL;
	slice.rows = NULL;
	slice.category = XT_PLAIN("kernel_tile");
	for (int tile = 0; tile < record->tile_count; tile++) {
		slice.start = xt_trace_time(trace, tiles[tile].start) + shift;
		slice.end = xt_trace_time(trace, tiles[tile].end) + shift;
		xt_tracks_place(trace, &slice, work, XT_TRACK_TILES + tile);
		at = put_place(put_id(trace->values.items, work), work, device);
		at = xt_put(at, XT_PLAIN("tile"), XT_VALUE_UNSIGNED, (uint64_t)tile);
		slice.values_end = xt_put_metrics(trace, at, metrics, record->metric_count, tile);
		xt_trace_add(trace, &slice);
	}
	return work->metric_outcome;
}
