/* One tile's streamer. Its reports become counter tracks, or are added up as stall samples. */
#include <stdlib.h>

#include "collector/core/settings.h"
#include "collector/level_zero/metrics/sampler.h"
#include "collector/level_zero/metrics/stalls.h"
#include "collector/level_zero/objects/driver.h"
#include "common/grow.h"
#include "common/message.h"
#include "common/stamp.h"

enum {
	READ_PERIOD = 10 * XT_MILLISECOND,
	BUFFERED_REPORTS = 32768, /* sizes the driver's buffer */
	REPORTS_PER_READ = 1024,
	READS_PER_TURN = 64,
	MOST_FAILURES = 8, /* in a row */
	WIDEST_STAMP = 32, /* the bits that every model's reports have */
};

struct streamer {
	struct xt_tap tap;
	const struct xt_layout *layout;
	const struct xt_device_info *device;
	ze_context_handle_t context;
	zet_metric_streamer_handle_t handle;
	struct xt_device_clock clock;
	int64_t opened;
	int64_t covered; /* the end of the last row */
	uint64_t period_ns;
	double stamps_per_ns;
	bool is_in_gap;
	bool has_rows;
	bool has_skipped; /* reports were read but not calculated, so the next row reaches back over them */
	unsigned failures;
	xt_ref gap_name;
	uint8_t *raw;
	size_t raw_size;
	zet_typed_value_t *typed;
	size_t typed_capacity;
	struct xt_stalls stalls;
};

static void mark_gap(struct streamer *stream, struct xt_buffer *buffer, bool is_in_gap, int64_t stamp)
{
	struct xt_metric_value mark = {.name = stream->gap_name, .whole = is_in_gap};

	stream->is_in_gap = is_in_gap;
	xt_record_counters(buffer, stream->tap.place, stream->layout->name, stamp, &mark, 1);
}

/* It lasts until the next report that can be placed. */
static void open_gap(struct streamer *stream, struct xt_buffer *buffer)
{
	if (stream->is_in_gap)
		return;
	xt_region->metrics.stream_gaps++;
	mark_gap(stream, buffer, true, stream->covered);
}

/* Reports are stamped in nanoseconds of the metric clock, which is a multiple of the device's and wraps
 * sooner. */
static void start_clock(struct streamer *stream)
{
	const struct xt_layout *layout = stream->layout;
	uint64_t device_rate = stream->device->properties.timerResolution;
	uint64_t bits = layout->timestamp_bits && layout->timestamp_bits < WIDEST_STAMP
				? layout->timestamp_bits
				: WIDEST_STAMP;

	xt_ze_clock_init(&stream->clock, stream->device);
	for (uint64_t rate = layout->ticks_per_second; bits > 1 && rate > device_rate + device_rate / 2;
	     rate /= 2)
		bits--;
	stream->clock.mask &= (UINT64_C(1) << bits) - 1;
	xt_device_clock_update(&stream->clock);
	stream->covered = stream->opened = xt_stamp();
}

static uint64_t ticks_of(const struct streamer *stream, uint64_t ns)
{
	return (uint64_t)((unsigned __int128)ns * stream->device->properties.timerResolution / XT_SECOND);
}

/* A row is the difference of two reports. Despite its name, QueryBeginTime is the time of the later one. */
static bool place_row(struct streamer *stream, const struct xt_clock_now *now, const zet_typed_value_t *row,
		      uint64_t duration_ns, int64_t *stamp)
{
	uint64_t end_ns = xt_number_of(&row[stream->layout->timestamp_column]).whole;
	uint64_t ticks = ticks_of(stream, end_ns) - ticks_of(stream, duration_ns);
	struct xt_span span;

	/* Ticks that are all zero would be taken for missing ones. */
	ticks |= stream->clock.mask + 1;
	if (xt_device_clock_place(&stream->clock, now, (struct xt_ticks){ticks, ticks}, stream->opened,
				  xt_stamp(), &span))
		return false;
	*stamp = span.start;
	return true;
}

/* The driver joins the reports on either side of lost ones into one long row, in which a counter may have
 * wrapped. For a single lost report that is the only sign. */
static void add_row(struct streamer *stream, struct xt_buffer *buffer, const struct xt_clock_now *now,
		    const zet_typed_value_t *row)
{
	const struct xt_layout *layout = stream->layout;
	struct xt_metric_value values[1 + XT_MAX_WANTED], *at = values;
	uint64_t duration_ns = layout->duration_column < 0
				       ? stream->period_ns
				       : xt_number_of(&row[layout->duration_column]).whole;
	int64_t stamp;

	stream->has_rows = true;
	if (stream->has_skipped) {
		stream->has_skipped = false;
		return;
	}
	if (duration_ns > stream->period_ns + stream->period_ns / 2 ||
	    !place_row(stream, now, row, duration_ns, &stamp)) {
		open_gap(stream, buffer);
		return;
	}
	if (stream->is_in_gap)
		mark_gap(stream, buffer, false, stamp > stream->covered ? stamp : stream->covered + 1);
	*at++ = xt_layout_heading(layout);
	at = xt_layout_put_row(at, layout, row, layout->timestamp_column);
	if (xt_record_counters(buffer, stream->tap.place, layout->name, stamp, values, (size_t)(at - values)))
		stream->covered = stamp + (int64_t)((double)duration_ns * stream->stamps_per_ns);
	else
		open_gap(stream, buffer);
}

static bool has_data(ze_result_t result)
{
	return result == ZE_RESULT_SUCCESS || result == ZE_RESULT_WARNING_DROPPED_DATA;
}

/* The first call gives an upper bound, and only the second the true count. */
static ze_result_t calculate(struct streamer *stream, size_t size, uint32_t *count)
{
	zet_metric_group_handle_t group = stream->layout->handle;
	ze_result_t result = XT_ZE(zetMetricGroupCalculateMetricValues)(
		group, ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, size, stream->raw, count, NULL);

	if (!has_data(result) || !*count)
		return result;
	if (!XT_GROW(stream->typed, stream->typed_capacity, *count))
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	return XT_ZE(zetMetricGroupCalculateMetricValues)(group,
							  ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES,
							  size, stream->raw, count, stream->typed);
}

/* Returns whether the call gave data. */
static bool judge(struct streamer *stream, struct xt_buffer *buffer, enum xt_function_id function,
		  ze_result_t result)
{
	if (result == ZE_RESULT_WARNING_DROPPED_DATA)
		xt_warn("the driver has dropped samples; the gaps are marked, and a longer --sample-interval "
			"avoids them");
	else
		xt_driver_check(function, result);
	if (result != ZE_RESULT_SUCCESS)
		open_gap(stream, buffer);
	stream->failures += !has_data(result);
	return has_data(result);
}

/* Returns whether there may be more. */
static bool read_once(struct streamer *stream, struct xt_buffer *buffer)
{
	const struct xt_layout *layout = stream->layout;
	size_t size = stream->raw_size;
	uint32_t count = 0;
	ze_result_t result =
		XT_ZE(zetMetricStreamerReadData)(stream->handle, REPORTS_PER_READ, &size, stream->raw);

	if (stream->tap.is_muted) {
		stream->covered = xt_stamp();
		stream->has_skipped = true;
		return has_data(result) && size > stream->raw_size / 2;
	}
	if (!judge(stream, buffer, XT_zetMetricStreamerReadData, result) || !size ||
	    !judge(stream, buffer, XT_zetMetricGroupCalculateMetricValues, calculate(stream, size, &count)))
		return false;
	stream->failures = 0;

	struct xt_clock_now now = xt_device_clock_update(&stream->clock);

	for (uint32_t at = 0; at + layout->count <= count; at += layout->count) {
		if (layout->samples_stalls)
			xt_stalls_add(&stream->stalls, &stream->tap, buffer, &stream->typed[at]);
		else
			add_row(stream, buffer, &now, &stream->typed[at]);
	}
	return size > stream->raw_size / 2;
}

static bool read_stream(struct xt_tap *tap, struct xt_buffer *buffer, bool flush)
{
	struct streamer *stream = (struct streamer *)tap;

	for (int reads = 0; reads < READS_PER_TURN && read_once(stream, buffer); reads++)
		;
	if (stream->layout->samples_stalls) {
		/* They carry no time, so a gap is known only to lie between two reads. */
		stream->covered = xt_stamp();
		if (stream->is_in_gap && !stream->failures)
			mark_gap(stream, buffer, false, stream->covered);
		xt_stalls_report(&stream->stalls, tap, buffer, flush || stream->failures >= MOST_FAILURES);
	}
	return stream->failures < MOST_FAILURES;
}

static void close_stream(struct xt_tap *tap)
{
	struct streamer *stream = (struct streamer *)tap;

	if (tap->plan && !stream->layout->samples_stalls && !stream->has_rows && !stream->has_skipped &&
	    !stream->is_in_gap)
		xt_warn("sampling ended before its first interval did; choose a shorter --sample-interval");
	if (stream->handle)
		XT_ZE(zetMetricStreamerClose)(stream->handle);
	XT_ZE(zetContextActivateMetricGroups)(stream->context, stream->device->handle, 0, NULL);
	free(stream->raw);
	free(stream->typed);
	xt_stalls_free(&stream->stalls);
}

static ze_result_t start_streamer(struct streamer *stream)
{
	zet_metric_group_handle_t group = stream->layout->handle;
	zet_metric_streamer_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC,
					   .notifyEveryNReports = BUFFERED_REPORTS,
					   .samplingPeriod = (uint32_t)xt_settings.sample_interval_ns};
	ze_result_t result =
		XT_ZE(zetContextActivateMetricGroups)(stream->context, stream->device->handle, 1, &group);

	start_clock(stream);
	result = result
			 ?: XT_ZE(zetMetricStreamerOpen)(stream->context, stream->device->handle, group,
							 &desc, NULL, &stream->handle);
	if (result != ZE_RESULT_SUCCESS) {
		stream->handle = NULL;
		return result;
	}
	/* The driver has rounded the period to one that the hardware has. */
	stream->period_ns = desc.samplingPeriod;
	stream->stamps_per_ns = xt_stamps_per_ns(xt_stamp_pair(CLOCK_MONOTONIC_RAW));
	result = XT_ZE(zetMetricStreamerReadData)(stream->handle, REPORTS_PER_READ, &stream->raw_size, NULL);
	if (result == ZE_RESULT_SUCCESS && !(stream->raw = malloc(stream->raw_size ?: 1)))
		result = ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	return result;
}

struct xt_tap *xt_streamer_open(struct xt_plan *plan)
{
	xt_plan_make(plan);

	const struct xt_layout *layout = plan->count ? plan->layouts[0] : NULL;

	if (layout && !layout->samples_stalls && layout->timestamp_column < 0) {
		xt_warn("%s cannot be sampled: its reports do not say when they were made",
			(const char *)xt_region_at(xt_region, layout->name));
		return NULL;
	}

	ze_context_handle_t context = layout && xt_plan_claim(plan) ? xt_plan_context(plan) : NULL;
	struct streamer *stream = context ? calloc(1, sizeof *stream) : NULL;

	if (!stream)
		return NULL;
	stream->tap = (struct xt_tap){.period = READ_PERIOD, .read = read_stream, .close = close_stream};
	stream->layout = stream->stalls.layout = layout;
	stream->device = plan->device;
	stream->context = context;
	stream->gap_name = xt_metric_name("samples dropped");

	ze_result_t result = start_streamer(stream);

	if (result == ZE_RESULT_SUCCESS)
		return &stream->tap;
	xt_plan_report_refusal(plan, result);
	close_stream(&stream->tap);
	free(stream);
	return NULL;
}
