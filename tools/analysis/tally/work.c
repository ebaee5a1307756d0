#include "tools/analysis/tally/work.h"

#include "tools/analysis/tally/spans.h"

enum { DEVICE_LIMIT = 256 };

struct xt_device_use *xt_tally_device(struct xt_tally *tally, const struct xt_trace_event *event)
{
	int64_t index = xt_min(xt_as_count(XT_ARG(event, "device"), 0), DEVICE_LIMIT);
	struct xt_device_use *device = xt_profile_record(&tally->profile, &tally->process.devices, &index,
							 sizeof index, sizeof *device);

	if (device && !device->working.activity) {
		device->index = index;
		device->working.activity = &device->activity;
		tally->profile.lacks_memory |=
			!xt_coverage_copy(&device->levels[XT_COMPILING], &tally->compiling);
	}
	return device;
}

/* When the last thing that the command waited for ended, or 0. If that is unknown, the wait lasted to its
 * start. A chain of waits inside one stream does not count: its next command is always free to start. */
static int64_t dependency_end(const struct xt_tally *tally, const struct xt_trace_event *event,
			      int32_t stream, bool call_has_waits)
{
	const struct xt_value *ids = XT_ARG(event, "waited_for");
	int64_t end = -1;
	bool stays_in_stream = stream != XT_NO_STREAM;

	for (XT_EACH_PART(id, ids)) {
		const struct xt_recent *awaited =
			xt_submissions_find(&tally->submissions, xt_as_count(id, 0));

		if (!awaited || !awaited->command_end)
			return event->start;
		end = xt_max(end, awaited->command_end);
		stays_in_stream &= awaited->chain_stream == stream;
	}
	if (end < 0)
		return call_has_waits ? event->start : 0;
	return stays_in_stream ? 0 : xt_min(end, event->start);
}

void xt_tally_command_end(struct xt_tally *tally, const struct xt_value *id, int64_t end, int32_t stream)
{
	tally->process.command_count++;
	if (id)
		xt_submissions_add_end(&tally->submissions, xt_as_count(id, 0), end, stream);
}

bool xt_tally_work_rows(struct xt_tally *tally, const struct xt_trace_event *event, struct xt_table *table,
			size_t record_size, struct xt_work_rows *rows)
{
	rows->totals = xt_profile_row(&tally->profile, table, event->name, record_size);
	rows->device = xt_tally_device(tally, event);
	rows->tile = (int32_t)xt_min(xt_as_count(XT_ARG(event, "tile"), XT_ALL_TILES), INT32_MAX);
	rows->stream = (int32_t)xt_min(xt_as_count(XT_ARG(event, "stream"), XT_NO_STREAM), INT32_MAX);
	return rows->totals && rows->device;
}

void xt_tally_work(struct xt_tally *tally, const struct xt_trace_event *event,
		   const struct xt_work_rows *rows, const struct xt_value *id, enum xt_doing doing)
{
	struct xt_device_use *device = rows->device;
	struct xt_place_totals *range = xt_tally_place(tally, &tally->profile.ranges, XT_ARG(event, "range"));
	int64_t start = event->start, end = event->end;
	int64_t submitted = xt_max(start - xt_as_ns(XT_ARG(event, "since_submit"), 0), 0);
	bool call_has_waits =
		xt_submissions_add_work(&tally->submissions, xt_as_count(XT_ARG(event, "correlation"), -1),
					submitted, end - start, range);
	int64_t free_from = dependency_end(tally, event, rows->stream, call_has_waits);

	xt_place_add_device_time(range, end - start, 1);
	xt_place_add_device_time(xt_tally_place(tally, &tally->profile.sources, XT_ARG(event, "source")),
				 end - start, 1);
	if (doing == XT_DOING_COLLECTIVE) {
		device->collective_count++;
		device->collective_ns = xt_sum(device->collective_ns, end - start);
	} else {
		xt_tally_cover(tally, &device->working, start, end);
	}
	xt_tally_cover(tally, &device->levels[XT_BUSY], start, end);
	xt_tally_cover(tally, &device->levels[XT_DEPENDENCY], submitted, free_from);
	xt_tally_cover(tally, &device->levels[XT_DEPENDENCY], start, end);
	xt_tally_cover(tally, &device->levels[XT_QUEUED], submitted, end);
	xt_tally_cover(tally, &device->levels[XT_COMPILING], submitted, end);
	xt_tally_command_end(tally, id, end, free_from ? XT_NO_STREAM : rows->stream);
	xt_samples_add_work(&tally->samples, &tally->profile, event, rows->totals, range, rows->tile);
	xt_tally_work_span(tally, event, doing, rows->totals, range, (int32_t)device->index);
}

void xt_tally_copy(struct xt_tally *tally, const struct xt_trace_event *event)
{
	struct xt_profile *profile = &tally->profile;
	struct xt_work_rows rows;

	if (!xt_tally_work_rows(tally, event, &profile->copies, sizeof(struct xt_copy_totals), &rows))
		return;

	struct xt_copy_totals *copy = rows.totals;
	int64_t bytes = xt_as_count(XT_ARG(event, "bytes"), 0), ns = event->end - event->start;

	xt_tally_work(tally, event, &rows, XT_ARG(event, "command_id"), xt_copy_doing(event));
	profile->lacks_memory |= !xt_durations_add(&copy->durations, ns, 1);
	copy->bytes = xt_sum(copy->bytes, bytes);
	copy->sized_ns = xt_sum(copy->sized_ns, bytes ? ns : 0);
}
