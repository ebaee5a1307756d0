#include "writer/events/metrics.h"

#include <inttypes.h>

#include "common/text.h"
#include "writer/events/names.h"
#include "writer/events/tracks.h"

/* Far above the tracks of the streams, with one for each device. */
enum { FIRST_STALL_TID = 0x7f000000, STALL_TRACK_ORDER = INT32_MAX, FIRST_GAP = XT_METRICS_FILTERED + 1 };

static const char *const gap_names[] = {
#define GAP_NAME(name, text) [XT_GAP_##name] = (text),
	XT_METRIC_GAPS(GAP_NAME)
#undef GAP_NAME
};

static struct xt_text name_at(struct xt_trace *trace, xt_ref ref)
{
	const char *name = xt_region_at(trace->region, ref);

	return xt_text_of(name, strnlen(name, UINT8_MAX));
}

static inline struct xt_text name_of(struct xt_trace *trace, const struct xt_metric_value *metric)
{
	return metric->plain_length ? (struct xt_text){xt_region_at(trace->region, metric->name),
						       metric->plain_length, true}
				    : name_at(trace, metric->name);
}

static inline struct xt_value *put_value(struct xt_trace *trace, struct xt_value *at,
					 const struct xt_metric_value *metric)
{
	return xt_put(at, name_of(trace, metric), metric->is_real ? XT_VALUE_REAL : XT_VALUE_UNSIGNED,
		      metric->whole);
}

static struct xt_value *put_object(struct xt_trace *trace, struct xt_value *at, struct xt_text key,
				   const struct xt_metric_value *metrics, size_t count, int tile)
{
	struct xt_value *first = at + 1, *end = first;

	for (const struct xt_metric_value *metric = metrics; metric < metrics + count; metric++)
		if (metric->tile == tile)
			end = put_value(trace, end, metric);
	if (end == first)
		return at;
	xt_put(at, key, XT_VALUE_OBJECT, 0);
	return xt_put_end(end, XT_VALUE_OBJECT);
}

struct xt_value *xt_put_metrics(struct xt_trace *trace, struct xt_value *at,
				const struct xt_metric_value *metrics, size_t count, int tile)
{
	return put_object(trace, at, XT_PLAIN("metrics"), metrics, count, tile);
}

void xt_add_metric_legend(struct xt_trace *trace, const struct xt_metric_value *metrics, uint32_t pid)
{
	xt_ref ref = (xt_ref)metrics->whole;
	const struct xt_metric_legend *legend = xt_region_at(trace->region, ref);

	/* The highest bit sets it apart from the ids of tracks. */
	if (!xt_tracks_is_new(trace, UINT32_C(1) << 31 | ref >> 1))
		return;

	struct xt_value *at = xt_put_text(trace->values.items, XT_PLAIN("group"), name_of(trace, metrics));

	if (legend->passes)
		at = xt_put(at, XT_PLAIN("passes"), XT_VALUE_UNSIGNED, legend->passes);
	at = xt_put(at, XT_PLAIN("metrics"), XT_VALUE_OBJECT, 0);
	for (const struct xt_metric_meaning *metric = legend->metrics;
	     metric < legend->metrics + legend->count; metric++) {
		at = xt_put(at, name_at(trace, metric->name), XT_VALUE_OBJECT, 0);
		at = xt_put_text(at, XT_PLAIN("units"), name_at(trace, metric->units));
		at = xt_put_text(at, XT_PLAIN("over_launches"), name_at(trace, metric->over_launches));
		at = xt_put_end(at, XT_VALUE_OBJECT);
	}
	xt_trace_add_metadata(trace, XT_PLAIN("xputrace_metric_group"), pid, 0,
			      xt_put_end(at, XT_VALUE_OBJECT));
}

struct xt_value *xt_put_metric_outcome(struct xt_trace *trace, struct xt_value *at,
				       const struct xt_work *work, const struct xt_metric_value *metrics)
{
	if (!trace->is_trial)
		trace->region->metrics.kernels[work->metric_outcome]++;
	if (work->metric_outcome == XT_METRICS_MEASURED)
		return xt_put_text(at, XT_PLAIN("metric_group"), name_of(trace, metrics));
	if (work->metric_outcome >= FIRST_GAP)
		return xt_put_text(at, XT_PLAIN("metric_gap"),
				   xt_text_of_string(gap_names[work->metric_outcome]));
	return at;
}

/* A counter takes only numbers, and JSON would get text for these. */
static bool can_be_drawn(const struct xt_metric_value *value)
{
	return value->is_real ? __builtin_isfinite(value->real) : value->whole <= INT64_MAX;
}

void xt_add_counters(struct xt_trace *trace, const struct xt_counter_record *record)
{
	const struct xt_metric_value *values = (const struct xt_metric_value *)(record + 1);
	uint32_t pid = xt_tracks_device_pid(trace, record->device);
	struct xt_text name = name_at(trace, record->name);
	struct xt_value *at = trace->values.items;
	char name_with_tile[UINT8_MAX + 32];

	if (record->header.small && values->tile == XT_NAMES_GROUP)
		xt_add_metric_legend(trace, values, pid);
	for (const struct xt_metric_value *value = values; value < values + record->header.small; value++)
		if (value->tile != XT_NAMES_GROUP && can_be_drawn(value))
			at = put_value(trace, at, value);
	if (record->tile >= 0) {
		*name_with_tile = '\0';
		xt_append(name_with_tile, sizeof name_with_tile, "Tile %d %.*s", (int)record->tile,
			  (int)name.length, name.bytes);
		name = xt_text_of_string(name_with_tile);
	}
	if (at != trace->values.items)
		xt_trace_add(trace,
			     &(struct xt_trace_event){.phase = XT_PHASE_COUNTER,
						      .category = XT_PLAIN("gpu_counter"),
						      .name = name,
						      .pid = pid,
						      .start = xt_trace_time(trace, record->header.start),
						      .values = trace->values.items,
						      .values_end = at});
}

void xt_add_stalls(struct xt_trace *trace, const struct xt_stall_record *record)
{
	const struct xt_device_label *device = xt_region_at(trace->region, record->device);
	const struct xt_kernel_name *file = xt_region_at(trace->region, record->file);
	struct xt_work kernel = {.kind = XT_WORK_KERNEL, .launch.name = record->kernel};
	struct xt_trace_event event = {
		.phase = XT_PHASE_INSTANT,
		.category = XT_PLAIN("gpu_stall"),
		.name = xt_work_name(&trace->kernel_names, trace->region, &kernel),
		.pid = xt_tracks_device_pid(trace, record->device),
		.tid = FIRST_STALL_TID + (uint32_t)device->index,
		.start = xt_trace_time(trace, record->header.start),
		.values = trace->values.items,
	};

	if (xt_tracks_is_new(trace, event.tid))
		xt_trace_name_track(trace, event.pid, event.tid, "stall samples", STALL_TRACK_ORDER);

	struct xt_value *at =
		xt_put(trace->values.items, XT_PLAIN("device"), XT_VALUE_UNSIGNED, (uint64_t)device->index);

	if (record->tile >= 0)
		at = xt_put(at, XT_PLAIN("tile"), XT_VALUE_UNSIGNED, (uint64_t)record->tile);
	at = record->kernel ? xt_put(at, XT_PLAIN("offset"), XT_VALUE_UNSIGNED, record->offset)
			    : xt_put(at, XT_PLAIN("address"), XT_VALUE_ADDRESS, record->offset);
	if (record->file) {
		at = xt_put_text(at, XT_PLAIN("file"), xt_text_of(file->text, file->length));
		at = xt_put(at, XT_PLAIN("line"), XT_VALUE_UNSIGNED, record->line);
	}
	event.values_end = put_object(trace, at, XT_PLAIN("samples"),
				      (const struct xt_metric_value *)(record + 1), record->header.small, -1);
	xt_trace_add(trace, &event);
}

static bool has_kernels(const struct xt_metric_counts *counts)
{
	for (int outcome = XT_METRICS_MEASURED; outcome < XT_METRIC_OUTCOMES; outcome++)
		if (counts->kernels[outcome])
			return true;
	return false;
}

struct xt_value *xt_put_metric_counts(struct xt_value *at, const struct xt_metric_counts *counts)
{
	if (counts->stream_gaps)
		at = xt_put(at, XT_PLAIN("stream_gaps"), XT_VALUE_UNSIGNED, counts->stream_gaps);
	if (!has_kernels(counts))
		return at;
	at = xt_put(at, XT_PLAIN("metrics"), XT_VALUE_OBJECT, 0);
	at = xt_put(at, XT_PLAIN("measured"), XT_VALUE_UNSIGNED, counts->kernels[XT_METRICS_MEASURED]);
	at = xt_put(at, XT_PLAIN("filtered"), XT_VALUE_UNSIGNED, counts->kernels[XT_METRICS_FILTERED]);
	at = xt_put(at, XT_PLAIN("gaps"), XT_VALUE_OBJECT, 0);
	for (int gap = FIRST_GAP; gap < XT_METRIC_OUTCOMES; gap++)
		if (counts->kernels[gap])
			at = xt_put(at, xt_text_of_string(gap_names[gap]), XT_VALUE_UNSIGNED,
				    counts->kernels[gap]);
	return xt_put_end(xt_put_end(at, XT_VALUE_OBJECT), XT_VALUE_OBJECT);
}

void xt_append_metric_counts(char *text, size_t size, const struct xt_metric_counts *counts)
{
	if (counts->stream_gaps)
		xt_append(text, size, "; gaps in the samples: %" PRIu64, counts->stream_gaps);
	if (has_kernels(counts))
		xt_append(text, size, "; metrics: %" PRIu64 " measured",
			  counts->kernels[XT_METRICS_MEASURED]);
	for (int outcome = XT_METRICS_FILTERED; outcome < XT_METRIC_OUTCOMES; outcome++)
		if (counts->kernels[outcome])
			xt_append(text, size, ", %" PRIu64 " %s", counts->kernels[outcome],
				  gap_names[outcome] ?: "filtered");
}
