#include "tools/analysis/read/range_runs.h"

#include "tools/analysis/read/reader.h"

enum { CALLS_PER_PAGE = 256 };
enum call_place { NOT_IN_TRACE, OUTSIDE, IN_OTHER_THREADS_RANGE, IN_OWN_RANGE };

static uint64_t thread_key(const struct xt_trace_event *event)
{
	return (uint64_t)event->pid << 32 | event->tid;
}

static const struct xt_stretches *own_runs(const struct xt_range_runs *runs,
					   const struct xt_trace_event *event)
{
	return xt_table_find(&runs->threads, &(uint64_t){thread_key(event)}, sizeof(uint64_t));
}

static int64_t submission_time(const struct xt_trace_event *work)
{
	return xt_max(work->start - xt_as_ns(XT_ARG(work, "since_submit"), 0), 0);
}

static bool holds_work(const struct xt_range_runs *runs, const struct xt_trace_event *work)
{
	int64_t id = xt_as_count(XT_ARG(work, "correlation"), -1);
	const uint8_t *page =
		id < 0 ? NULL : xt_table_find(&runs->calls, &(int64_t){id / CALLS_PER_PAGE}, sizeof id);
	enum call_place place = page ? page[id % CALLS_PER_PAGE] : NOT_IN_TRACE;

	if (place == NOT_IN_TRACE)
		return xt_stretches_find(&runs->open, submission_time(work));
	return place == IN_OWN_RANGE || (place == IN_OTHER_THREADS_RANGE && !XT_ARG(work, "range"));
}

bool xt_range_runs_hold(const struct xt_range_runs *runs, const struct xt_trace_event *event)
{
	if (xt_event_is_work(event))
		return holds_work(runs, event);

	bool is_on_device = event->phase == XT_PHASE_COUNTER || XT_ARG(event, "device");

	return xt_stretches_overlap(own_runs(runs, event)
					    ?: is_on_device ? &runs->lasting
							    : &runs->open,
				    event->start, event->end);
}

static void note_range(struct xt_range_runs *runs, const struct xt_trace_event *slice, struct xt_cut *cut)
{
	if (!XT_IS(slice->category, "user_annotation") || !xt_cut_names_range(cut, slice->name))
		return;
	xt_stretches_add(xt_must(xt_table_get(&runs->threads, &(uint64_t){thread_key(slice)},
					      sizeof(uint64_t), sizeof(struct xt_stretches))),
			 slice->start, slice->end);
	xt_stretches_add(&runs->open, slice->start, slice->end);
	xt_stretches_add(&runs->lasting, slice->start, slice->end);
}

static void note_call(struct xt_range_runs *runs, const struct xt_trace_event *slice, struct xt_cut *cut)
{
	int64_t id = xt_event_is_work(slice) ? -1 : xt_as_count(XT_ARG(slice, "correlation"), -1);

	(void)cut;
	if (id < 0)
		return;

	const struct xt_stretches *own = own_runs(runs, slice);
	uint8_t *page = xt_must(
		xt_table_get(&runs->calls, &(int64_t){id / CALLS_PER_PAGE}, sizeof id, CALLS_PER_PAGE));

	page[id % CALLS_PER_PAGE] = own && xt_stretches_find(own, slice->start)    ? IN_OWN_RANGE
				    : xt_stretches_find(&runs->open, slice->start) ? IN_OTHER_THREADS_RANGE
										   : OUTSIDE;
}

static void note_work(struct xt_range_runs *runs, const struct xt_trace_event *slice, struct xt_cut *cut)
{
	if (!xt_event_is_work(slice) || xt_cut_excludes_device(cut, slice) || !holds_work(runs, slice))
		return;

	int64_t submitted = submission_time(slice);
	const struct xt_stretch *run = xt_stretches_find(&runs->open, submitted);

	if (!run || slice->end > run->end)
		xt_stretches_add(&runs->lasting, submitted, slice->end);
}

static void settle(struct xt_range_runs *runs)
{
	for (size_t i = 0; i < runs->threads.count; i++)
		xt_stretches_settle(runs->threads.records[i]);
	xt_stretches_settle(&runs->open);
	xt_stretches_settle(&runs->lasting);
}

static int read_slices(struct xt_table *processes, const char *path, struct xt_cut *cut,
		       __typeof__(note_range) *note)
{
	struct xt_reader reader;
	const struct xt_trace_event *event = &reader.current.event;
	size_t header_count = 0;
	int status = xt_reader_open(&reader, path);

	if (status)
		return status;
	while ((status = xt_reader_next(&reader)) > 0) {
		header_count += xt_event_is_header(event);
		if (event->phase == XT_PHASE_SLICE)
			note(xt_must(xt_table_get(processes, &header_count, sizeof header_count,
						  sizeof(struct xt_range_runs))),
			     event, cut);
	}
	xt_reader_close(&reader);
	for (size_t i = 0; i < processes->count; i++)
		settle(processes->records[i]);
	return status;
}

int xt_range_runs_read(struct xt_table *processes, const char *path, struct xt_cut *cut)
{
	return read_slices(processes, path, cut, note_range)
		       ?: read_slices(processes, path, cut, note_call) ?: read_slices(processes, path, cut, note_work);
}

void xt_range_runs_free(void *record)
{
	struct xt_range_runs *runs = record;

	xt_table_free(&runs->threads, xt_stretches_free);
	xt_stretches_free(&runs->open);
	xt_stretches_free(&runs->lasting);
	xt_table_free(&runs->calls, NULL);
}
