#include "tools/analysis/tally/spans.h"

#include "tools/analysis/base/communication.h"

static const char *name_of(const void *row)
{
	return row ? xt_table_key(row) : NULL;
}

void xt_tally_span(struct xt_tally *tally, const struct xt_trace_event *event, enum xt_doing doing,
		   const void *row)
{
	xt_timeline_add(&tally->timeline,
			&(struct xt_span){event->start, event->end, {name_of(row)}, doing, 0});
	if (doing == XT_DOING_RANGE)
		xt_rhythm_add_range(&tally->timeline.rhythm, event);
}

static bool contains(struct xt_text text, const char *word)
{
	return text.length && memmem(text.bytes, text.length, word, strlen(word));
}

bool xt_call_waits(const struct xt_trace_event *event, enum xt_call_kind kind)
{
	if (kind != XT_CALL_COPY)
		return kind == XT_CALL_WAIT;
	return xt_is_true(XT_ARG(event, "blocking_read") ?: XT_ARG(event, "blocking_write") ?: XT_ARG(event, "blocking_copy") ?: XT_ARG(event, "blocking_map") ?: XT_ARG(event, "blocking"));
}

static enum xt_doing call_doing(const struct xt_trace_event *event, enum xt_call_kind kind)
{
	if (xt_call_waits(event, kind))
		return XT_DOING_WAIT;
	if (xt_call_submits_work(kind))
		return XT_DOING_SUBMIT;
	switch (kind) {
	/* Only a run of polls has a count. */
	case XT_CALL_POLL:
		return XT_ARG(event, "count") ? XT_DOING_WAIT : XT_DOING_OTHER_CALL;
	case XT_CALL_BUILD:
		return contains(xt_as_text(XT_MEMBER(XT_ARG(event, "desc"), "format")), "NATIVE")
			       ? XT_DOING_LOAD
			       : XT_DOING_BUILD;
	case XT_CALL_ALLOCATE:
		return XT_DOING_ALLOCATE;
	case XT_CALL_FREE:
		return XT_DOING_FREE;
	default:
		return XT_DOING_OTHER_CALL;
	}
}

/* SYCL's runtime tries out each device with an allocation of one byte. */
static void note_allocation(struct xt_tally *tally, const struct xt_trace_event *event)
{
	enum { LEAST_BYTES = 4096 };
	struct xt_table *handles = &tally->timeline.device_handles;
	uint64_t handle = xt_as_address(XT_ARG(event, "hDevice"));
	int64_t bytes = xt_as_count(XT_ARG(event, "size"), LEAST_BYTES);
	struct xt_sweep *sweep = &tally->timeline.sweep;

	if (bytes < LEAST_BYTES || XT_ARG(event, "result"))
		return;
	if (contains(event->name, "Shared"))
		sweep->shared_bytes = xt_sum(sweep->shared_bytes, bytes);
	if (handle && handles->count < XT_NAME_LIMIT)
		xt_profile_record(&tally->profile, handles, &handle, sizeof handle, 0);
	sweep->totals.selected_device_count = (int64_t)handles->count;
}

void xt_tally_call_span(struct xt_tally *tally, const struct xt_trace_event *event,
			const struct xt_call_totals *row, const struct xt_place_totals *call_site,
			bool is_rebuild)
{
	struct xt_sweep *sweep = &tally->timeline.sweep;
	int64_t held_from = event->end - xt_call_held_ns(event);

	/* Between its polls the thread may have worked, or slept until the device was done. So that is the
	 * host's time, and yet it may have been held. */
	if (held_from > event->start)
		xt_timeline_add(&tally->timeline, &(struct xt_span){.start = event->start,
								    .end = held_from,
								    .doing = XT_DOING_OTHER_CALL});
	xt_timeline_add(
		&tally->timeline,
		&(struct xt_span){
			.start = held_from,
			.end = event->end,
			.places = {[XT_PLACE_NAME] = name_of(row), [XT_PLACE_SITE] = name_of(call_site)},
			.doing = is_rebuild ? XT_DOING_REBUILD : call_doing(event, row->kind),
		});
	if (row->kind == XT_CALL_ALLOCATE)
		note_allocation(tally, event);
	if (row->kind == XT_CALL_HOST_FUNCTION) {
		sweep->host_function_count++;
		sweep->host_functions_due++;
	} else if (row->kind == XT_CALL_REPLAY) {
		sweep->host_functions_due = xt_sum(sweep->host_functions_due, sweep->host_function_count);
	}
}

enum xt_doing xt_copy_doing(const struct xt_trace_event *event)
{
	int64_t bytes = xt_as_count(XT_ARG(event, "bytes"), 0);

	if (!XT_IS(event->category, "gpu_memcpy"))
		return XT_DOING_DEVICE_COPY;
	if (bytes && bytes <= XT_SMALL_COPY_BYTES)
		return XT_DOING_SMALL_COPY;
	if (contains(event->name, "Hto") == contains(event->name, "toH"))
		return XT_DOING_DEVICE_COPY;
	return contains(event->name, "Pageable") ? XT_DOING_PAGEABLE_COPY : XT_DOING_TRANSFER;
}

/* The address of the table's copy of the text, or NULL. */
static const char *kept_text(struct xt_tally *tally, struct xt_table *table, const struct xt_value *value)
{
	struct xt_text text = xt_as_text(value);

	if (!text.length)
		return NULL;
	return name_of(table->count < XT_NAME_LIMIT
			       ? xt_profile_record(&tally->profile, table, text.bytes, text.length, 0)
			       : xt_table_find(table, text.bytes, text.length));
}

void xt_tally_work_span(struct xt_tally *tally, const struct xt_trace_event *event, enum xt_doing doing,
			const void *row, const struct xt_place_totals *range, int32_t device)
{
	static const struct xt_recent unknown;
	const struct xt_recent *call =
		xt_submissions_find(&tally->submissions, xt_as_count(XT_ARG(event, "correlation"), -1))
			?: &unknown;
	const char *source = kept_text(tally, &tally->timeline.sources, XT_ARG(event, "source"));
	int64_t since_submit = xt_as_ns(XT_ARG(event, "since_submit"), -1);
	int64_t submitted =
		since_submit < 0 && call->has_call ? call->submitted : event->start - since_submit;

	tally->timeline.sweep.has_short_ranges |= call->operator_totals != NULL;
	/* An excerpt may begin after its work was submitted. */
	submitted = xt_max(submitted, tally->process.first);
	if (submitted < event->start)
		xt_timeline_add(
			&tally->timeline,
			&(struct xt_span){.start = submitted,
					  .end = event->start,
					  .doing = call->call_has_waits && !XT_ARG(event, "waited_for")
							   ? XT_DOING_AWAIT_HOST
							   : XT_DOING_QUEUED});
	xt_timeline_add(&tally->timeline,
			&(struct xt_span){
				.start = event->start,
				.end = event->end,
				.places = {name_of(row), name_of(range ?: call->operator_totals),
					   source ?: name_of(call->call_site)},
				.doing = doing,
				.device = device,
			});
	if (doing == XT_DOING_SMALL_COPY)
		tally->timeline.sweep.totals.small_copy_bytes += xt_as_count(XT_ARG(event, "bytes"), 0);
}
