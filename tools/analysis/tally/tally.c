#include "tools/analysis/tally/tally.h"

#include "common/grow.h"
#include "common/trace_format.h"
#include "tools/analysis/tally/calls.h"
#include "tools/analysis/tally/counters.h"
#include "tools/analysis/tally/kernels.h"
#include "tools/analysis/tally/spans.h"
#include "tools/analysis/tally/stalls.h"
#include "tools/analysis/tally/work.h"

void xt_tally_begin(struct xt_tally *tally, size_t name_limit)
{
	*tally = (struct xt_tally){.profile.name_limit = name_limit, .process.first = XT_VALUE_LIMIT};
}

static void tally_range(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_place_totals *range =
		xt_profile_row(&tally->profile, &tally->profile.ranges, event->name, sizeof *range);

	xt_place_add_host_time(range, event->end - event->start, 1);
	xt_tally_span(tally, event, XT_DOING_RANGE, range);
	if (range)
		xt_inclusive_add_range(&tally->submissions.inclusive, event, range);
	if (range)
		xt_energy_add_range(&tally->metered_ranges, &tally->profile, &tally->process.meters, event,
				    range);
}

static void tally_overhead(struct xt_tally *tally, const struct xt_trace_event *event)
{
	tally->process.overhead_ns = xt_sum(tally->process.overhead_ns, event->end - event->start);
	xt_tally_span(tally, event, XT_DOING_TRACER, NULL);
}

static void note_pause(struct xt_tally *tally, int64_t start)
{
	xt_samples_note_pause(&tally->samples, start);
	tally->process.was_paused = tally->process.origin.is_excerpt = true;
}

static void tally_gap(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_timeline *timeline = &tally->timeline;
	bool begins = XT_IS(event->name, XT_BEGINNING_NAME), stops = XT_IS(event->name, XT_PAUSING_NAME);

	if (begins || stops || XT_IS(event->name, XT_PAUSE_NAME)) {
		note_pause(tally, event->start);
		timeline->recorded_until = stops ? event->start : 0;
	}
	if (begins && !timeline->sweep.has_begun)
		xt_sweep_advance(&timeline->sweep, timeline->recorded_from = event->start);
	xt_tally_span(tally, event, XT_DOING_UNRECORDED, NULL);
}

static void tally_slice(struct xt_tally *tally, struct xt_trace_event *event)
{
	struct xt_key_index keys;
	struct xt_text category = event->category;

	xt_event_index(event, &keys);
	if (XT_IS(category, "xpu_driver"))
		xt_tally_call(tally, event);
	else if (XT_IS(category, "kernel"))
		xt_tally_kernel(tally, event);
	else if (XT_IS(category, "gpu_memcpy") || XT_IS(category, "gpu_memset"))
		xt_tally_copy(tally, event);
	else if (XT_IS(category, "mpi"))
		xt_tally_mpi_call(tally, event);
	else if (XT_IS(category, "gpu_barrier"))
		xt_tally_command_end(tally, XT_ARG(event, "command_id"), event->end, XT_NO_STREAM);
	else if (XT_IS(category, "user_annotation"))
		tally_range(tally, event);
	else if (XT_IS(category, "xpu_runtime") || XT_IS(category, "cuda_runtime") ||
		 XT_IS(category, "cuda_driver"))
		xt_tally_submission(tally, event, NULL);
	else if (XT_IS(category, "overhead"))
		tally_overhead(tally, event);
	else if (XT_IS(category, "xputrace_gap"))
		tally_gap(tally, event);
	event->keys = NULL;
}

static void keep(struct xt_tally *tally, struct xt_trace_event **kept, const struct xt_trace_event *event)
{
	free(*kept);
	*kept = xt_event_copy(event);
	tally->profile.lacks_memory |= !*kept;
}

static void tally_metadata(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_device_use *device;

	if (xt_event_is_header(event))
		tally->profile.lacks_memory |= xt_origin_set(&tally->process.origin, event) != 0;
	else if (XT_IS(event->name, "xputrace_device") && (device = xt_tally_device(tally, event)))
		keep(tally, &device->description, event);
	else if (XT_IS(event->name, "xputrace_summary"))
		keep(tally, &tally->process.summary, event);
	else if (XT_IS(event->name, "xputrace_metric_group"))
		xt_tally_metric_group(tally, event);
}

void xt_tally_event(struct xt_tally *tally, struct xt_trace_event *event)
{
	if (event->phase == XT_PHASE_METADATA) {
		tally_metadata(tally, event);
		return;
	}
	xt_tally_note_time(tally, event->start, event->phase == XT_PHASE_SLICE ? event->end : event->start);
	if (event->phase == XT_PHASE_SLICE)
		tally_slice(tally, event);
	else if (event->phase == XT_PHASE_COUNTER)
		xt_tally_counter(tally, event);
	else if (XT_IS(event->category, "mpi"))
		xt_tally_mpi_part(tally, event);
	else if (XT_IS(event->category, "gpu_stall"))
		xt_tally_stalls(&tally->profile, event);
	else if (XT_IS(event->name, "xputrace_note"))
		xt_profile_add_note(&tally->profile, xt_as_text(XT_ARG(event, "text")));
}

static int by_index(const void *a, const void *b)
{
	return XT_ORDER((*(struct xt_device_use *const *)a)->index,
			(*(struct xt_device_use *const *)b)->index);
}

static void finish_devices(struct xt_table *devices)
{
	for (size_t i = 0; i < devices->count; i++) {
		struct xt_device_use *device = devices->records[i];

		for (int level = 0; level < XT_DEVICE_LEVELS; level++)
			xt_coverage_finish(&device->levels[level]);
		xt_coverage_finish(&device->working);
	}
	if (devices->count)
		qsort(devices->records, devices->count, sizeof(void *), by_index);
}

void xt_tally_end(struct xt_tally *tally, struct xt_profile *sum)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_process *process = &tally->process;

	/* The pause may lie before what the trace holds. */
	if (xt_is_true(XT_ARG(process->summary, "paused")))
		note_pause(tally, 0);
	xt_tally_finish_counters(tally);
	finish_devices(&process->devices);
	profile->lacks_memory |= !xt_timeline_finish(&tally->timeline, process);
	xt_coverage_finish(&tally->compiling);
	xt_submissions_finish(&tally->submissions);
	xt_allocations_finish(&tally->allocations);
	xt_table_free(&tally->modules, NULL);
	xt_table_free(&tally->noted_rows, NULL);
	memcpy(process->memory, tally->allocations.uses, sizeof process->memory);
	profile->lacks_memory |= tally->submissions.lacks_memory || tally->allocations.lacks_memory;

	struct xt_process *kept =
		process->origin.header && XT_GROW(profile->processes, profile->process_capacity, 1)
			? malloc(sizeof *kept)
			: NULL;

	if (kept)
		profile->processes[profile->process_count++] = memcpy(kept, process, sizeof *kept);
	else
		xt_process_free(process);
	profile->lacks_memory |= !kept;
	xt_profile_add(sum, profile);
}

void xt_tally_visit_lasting(const struct xt_tally *tally, void (*visit)(void *array))
{
	visit(tally->submissions.recent);
	for (int i = 0; i < XT_LANES; i++)
		visit(tally->timeline.lanes[i].spans);
	if (!tally->samples.streams.count)
		visit(tally->samples.work);
	for (size_t i = 0; i < tally->process.devices.count; i++) {
		const struct xt_device_use *device = tally->process.devices.records[i];

		for (int level = 0; level < XT_DEVICE_LEVELS; level++)
			visit(xt_coverage_lasting(&device->levels[level]));
		visit(xt_coverage_lasting(&device->working));
	}
}
