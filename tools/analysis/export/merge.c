#include "tools/analysis/export/merge.h"

#include <inttypes.h>

#include "common/message.h"
#include "common/text.h"
#include "common/trace_format.h"
#include "tools/analysis/export/header.h"
#include "tools/analysis/export/messages.h"
#include "tools/analysis/export/rewrite.h"
#include "tools/analysis/export/tracks.h"
#include "tools/analysis/ranks/match.h"
#include "tools/analysis/read/reader.h"
#include "tools/analysis/support/census.h"
#include "tools/analysis/support/progress.h"

enum { ORDERS_PER_PROCESS = 512 };

/* Perfetto numbers the s and f events' arrows from 0, in the same space as bind_id. */
#define ARROW_OFFSET_BESIDE_IMPORTS (INT64_C(1) << 32)

struct merger {
	const struct xt_plan *plan;
	struct xt_sink sink;
	struct xt_merge_result *result;
	int error;
	struct xt_cut cut;
	uint64_t unplaceable_count;
	struct xt_census census;
	struct xt_track_map tracks;
	struct xt_rewrite rewrite;
	struct xt_messages messages;

	/* The process being merged. */
	const struct xt_origin *origin;
	const struct xt_source *source;
	size_t place; /* in its source */
	int64_t time_offset, pid;
	const struct xt_host_clock *clock;
	bool is_selected, has_ended_normally, has_arrows;
};

static void emit(struct merger *merger, const struct xt_trace_event *event,
		 const struct xt_value_list *others)
{
	merger->result->event_count++;
	merger->error = merger->error
				?: merger->sink.add(merger->sink.context, event,
						    others ?: &(struct xt_value_list){0});
}

/* In an excerpt, a process or device that has no event left is not listed. */
static void emit_metadata(struct merger *merger, struct xt_track_group *group,
			  const struct xt_trace_event *event)
{
	if (group->is_shown || !merger->cut.drops_events) {
		emit(merger, event, NULL);
		return;
	}
	XT_RESERVE(group->held, group->held_capacity, group->held_count + 1);
	group->held[group->held_count++] = xt_must(xt_event_copy(event));
}

static void show(struct merger *merger, struct xt_track_group *group)
{
	group->is_shown = true;
	for (size_t i = 0; i < group->held_count; i++)
		emit(merger, group->held[i], NULL);
}

static void make_metadata(struct merger *merger, struct xt_track_group *group, int64_t tid,
			  struct xt_text name, const struct xt_value *values, const struct xt_value *end)
{
	emit_metadata(merger, group,
		      &(struct xt_trace_event){.phase = XT_PHASE_METADATA,
					       .name = name,
					       .pid = (uint32_t)group->pid,
					       .tid = (uint32_t)tid,
					       .values = values,
					       .values_end = end});
}

static void name_group(struct merger *merger, struct xt_track_group *group, struct xt_text name)
{
	const struct xt_origin *origin = merger->origin;
	struct xt_label label = xt_origin_label(origin);
	char *suffix = xt_sprintf(" (%s)", label.text),
	     *original = xt_sprintf("%.*s", (int)name.length, name.bytes);
	struct xt_value value;

	if (xt_ends_with(original, suffix) && !origin->is_merged)
		original[strlen(original) - strlen(suffix)] = '\0';

	char *title = origin->is_merged
			      ? xt_sprintf("%s", original)
			      : xt_sprintf("%s%s%s%s: %s", label.text, *origin->host ? " on " : "",
					   origin->host, origin->is_imported ? ", imported" : "", original);

	make_metadata(merger, group, 0, XT_PLAIN("process_name"), &value,
		      xt_put_text(&value, XT_PLAIN("name"), xt_text_of_string(title)));
	free(title);
	free(original);
	free(suffix);
}

/* A process's devices follow it, in their own order. */
static void order_group(struct merger *merger, struct xt_track_group *group, int64_t order)
{
	struct xt_value value;

	if (merger->origin->is_merged)
		order %= ORDERS_PER_PROCESS;
	else
		order = order < XT_FIRST_DEVICE_ORDER
				? 0
				: xt_min(order - XT_FIRST_DEVICE_ORDER + 1, ORDERS_PER_PROCESS - 1);
	order += (int64_t)merger->result->process_count * ORDERS_PER_PROCESS;
	make_metadata(merger, group, 0, XT_PLAIN("process_sort_index"), &value,
		      xt_put(&value, XT_PLAIN("sort_index"), XT_VALUE_UNSIGNED,
			     (uint64_t)xt_min(order, INT32_MAX)));
}

static struct xt_track_group *group_of(struct merger *merger, const struct xt_value *pid)
{
	bool is_new;
	struct xt_track_group *group = xt_track_group_of(&merger->tracks, pid, &is_new);

	if (is_new && xt_as_text(pid).length) {
		name_group(merger, group, xt_as_text(pid));
		order_group(merger, group, INT32_MAX);
	}
	return group;
}

static struct xt_merged_thread *thread_of(struct merger *merger, struct xt_track_group *group,
					  const struct xt_value *tid)
{
	bool is_new;
	struct xt_merged_thread *thread = xt_track_thread_of(group, tid, &is_new);
	struct xt_value name;

	if (is_new && xt_as_text(tid).length)
		make_metadata(merger, group, thread->tid, XT_PLAIN("thread_name"), &name,
			      xt_put_text(&name, XT_PLAIN("name"), xt_as_text(tid)));
	return thread;
}

/* The group of the process itself. */
static struct xt_track_group *own_group(struct merger *merger)
{
	return group_of(merger,
			&(struct xt_value){.kind = XT_VALUE_UNSIGNED, .number = merger->origin->header->pid});
}

static void emit_header(struct merger *merger)
{
	struct xt_track_group *group = own_group(merger);
	struct xt_trace_event *header = xt_merged_header(merger->plan, merger->origin, merger->messages.start,
							 merger->cut.drops_events, merger->clock);

	group->is_shown = true;
	make_metadata(merger, group, 0, XT_PLAIN("xputrace"), header->values, header->values_end);
	free(header);
}

static void begin_process(struct merger *merger, const struct xt_source *source,
			  const struct xt_origin *origin)
{
	/* Another tool's trace may name no host, and follows ours of the same process. */
	if (*origin->host || origin->pid != merger->pid)
		merger->clock = xt_messages_clock(&merger->messages, origin->host);
	merger->place = merger->source == source ? merger->place + 1 : 0;
	merger->source = source;
	merger->origin = origin;
	merger->pid = origin->pid;
	merger->has_arrows = false;
	merger->is_selected = xt_cut_keeps_process(&merger->cut, origin);
	merger->has_ended_normally = origin->is_imported;
	xt_census_add(&merger->census, origin);
	if (!merger->is_selected)
		return;
	merger->time_offset = xt_plan_offset(merger->plan, source, origin);
	merger->rewrite.id_offset = merger->rewrite.next_free_id;
	merger->rewrite.number = ++merger->result->process_count;
	merger->result->is_simulated |= origin->is_simulated;
	xt_track_map_next_process(&merger->tracks);
	emit_header(merger);
}

static void add_arrow_end(void *context, struct xt_trace_event *end)
{
	struct merger *merger = context;
	struct xt_track_group *group =
		group_of(merger, &(struct xt_value){.kind = XT_VALUE_UNSIGNED, .number = end->pid});

	end->pid = (uint32_t)group->pid;
	end->tid = (uint32_t)thread_of(merger, group,
				       &(struct xt_value){.kind = XT_VALUE_UNSIGNED, .number = end->tid})
			   ->tid;
	emit(merger, end, NULL);
}

/* Once for each process, and before its summary, which is its last event. */
static void add_arrows(struct merger *merger)
{
	const struct xt_cut *cut = &merger->cut;

	if (!merger->has_arrows && (!cut->selection->categories || xt_words_have(&cut->categories, "mpi")))
		xt_messages_draw(&merger->messages, merger->source, merger->place, cut->from,
				 xt_min(cut->to, XT_VALUE_LIMIT - 1), add_arrow_end, merger);
	merger->has_arrows = true;
}

static void end_process(struct merger *merger, bool is_cut)
{
	struct xt_value ending;

	if (!merger->is_selected)
		return;
	add_arrows(merger);
	/* Only its file shows that another tool's trace is cut, so the merged one has to say it. */
	if (is_cut && merger->origin->is_imported) {
		merger->has_ended_normally = false;
		make_metadata(merger, own_group(merger), 0, XT_PLAIN("xputrace_summary"), &ending,
			      xt_put_text(&ending, XT_PLAIN("ending"), XT_PLAIN("cut off")));
	}
	if (!merger->has_ended_normally)
		json_array_append_new(merger->result->unfinished,
				      xt_json_string(xt_origin_label(merger->origin).text));
}

static void add_metadata(struct merger *merger, const struct xt_trace_event *event,
			 struct xt_track_group *group)
{
	if (XT_IS(event->name, "process_name")) {
		name_group(merger, group, xt_as_text(XT_ARG(event, "name")));
		return;
	}
	if (XT_IS(event->name, "process_sort_index")) {
		order_group(merger, group, xt_as_count(XT_ARG(event, "sort_index"), 0));
		return;
	}
	if (XT_IS(event->name, "xputrace_device")) {
		group->is_excluded = xt_cut_excludes_device(&merger->cut, event);
	} else if (XT_IS(event->name, "xputrace_summary")) {
		merger->has_ended_normally = !XT_ARG(event, "ending");
		add_arrows(merger);
	}
	emit_metadata(merger, group, event);
}

static void add_event(struct merger *merger, struct xt_read_event *read)
{
	struct xt_trace_event *event = &read->event;
	struct xt_track_group *group = group_of(merger, &read->pid);
	struct xt_merged_thread *thread = thread_of(merger, group, &read->tid);

	event->pid = (uint32_t)group->pid;
	event->tid = (uint32_t)thread->tid;
	if (event->phase == XT_PHASE_METADATA) {
		add_metadata(merger, event, group);
		return;
	}
	/* An earlier merge's arrows join processes whose ids now move apart, so they are drawn anew. */
	if (XT_IS(event->category, XT_MESSAGE_CATEGORY))
		return;
	event->start =
		xt_messages_time(&merger->messages, merger->clock, xt_sum(event->start, merger->time_offset));
	event->end =
		xt_messages_time(&merger->messages, merger->clock, xt_sum(event->end, merger->time_offset));
	if (event->start < 0 || event->end >= XT_VALUE_LIMIT - 1) {
		merger->unplaceable_count++;
		return;
	}
	if (merger->cut.drops_events) {
		/* Another tool describes no devices, and names them only in its events. */
		bool is_excluded = group->is_excluded || (merger->origin->is_imported &&
							  xt_cut_excludes_device(&merger->cut, event));

		if (is_excluded || !xt_cut_keeps_event(&merger->cut, event, &thread->kept_begins))
			return;
		if (xt_cut_breaks_arrow(&merger->cut, event))
			event->flow = XT_FLOW_NONE;
	}
	if (!group->is_shown)
		show(merger, group);
	merger->result->timed_count++;
	xt_rewrite_ids(&merger->rewrite, read);
	emit(merger, event, &read->others);
}

static int add_events(struct merger *merger, const struct xt_source *source, struct xt_reader *reader)
{
	struct xt_origin later = {0};
	bool has_passed_header = false;
	int status = 0;

	while (!merger->error && (status = xt_reader_next(reader)) > 0) {
		if (!xt_event_is_header(&reader->current.event)) {
			if (merger->is_selected)
				add_event(merger, &reader->current);
		} else if (has_passed_header) {
			end_process(merger, false);
			if (xt_origin_set(&later, &reader->current.event))
				xt_out_of_memory();
			begin_process(merger, source, &later);
		} else {
			has_passed_header = true;
		}
	}
	end_process(merger, reader->file.is_cut);
	xt_origin_free(&later);
	return merger->error ?: status;
}

static int add_source(struct merger *merger, const struct xt_source *source, bool is_quiet)
{
	struct xt_reader reader;

	begin_process(merger, source, &source->origin);
	if (!merger->is_selected && !source->origin.is_merged) {
		xt_progress_advance(source->size);
		return 0;
	}

	int error = xt_reader_open(&reader, source->path);

	if (error)
		return error;
	error = add_events(merger, source, &reader);
	if (!error && !is_quiet)
		error = xt_reader_conclude(&reader, false);
	xt_reader_close(&reader);
	return error;
}

static void prepare(struct merger *merger)
{
	const struct xt_plan *plan = merger->plan;
	int64_t total_size = 0;

	xt_cut_init(&merger->cut, &plan->selection, merger->messages.start);
	merger->rewrite.arrow_offset = plan->may_have_imports ? ARROW_OFFSET_BESIDE_IMPORTS : 0;
	for (size_t i = 0; i < plan->count; i++)
		total_size += plan->sources[i].size;
	xt_progress_begin("Merging", total_size);
}

static void warn(const struct merger *merger)
{
	const struct xt_exchange *exchange = &merger->messages.exchange;

	xt_cut_warn(&merger->cut);
	if (exchange->repeated_rank >= 0)
		xt_say("rank %d has several traces, so messages get no arrows and clocks no correction",
		       exchange->repeated_rank);
	if (exchange->unmatched_count)
		xt_say("%zu sends and receives get no arrow: the other side has no trace, or one of the two "
		       "leaves calls out",
		       exchange->unmatched_count);
	if (exchange->contradiction_count)
		xt_say("%zu messages and collectives fit no order of time; the traces may be of separate "
		       "runs",
		       exchange->contradiction_count);
	if (merger->unplaceable_count)
		xt_say("left out %" PRIu64 " events whose time lies outside the merged trace's range",
		       merger->unplaceable_count);
}

int xt_merge(const struct xt_plan *plan, struct xt_sink sink, bool is_quiet, struct xt_merge_result *result)
{
	struct merger merger = {.plan = plan, .sink = sink, .result = result};
	int error = xt_messages_read(&merger.messages, plan);

	*result = (struct xt_merge_result){.unfinished = xt_must(json_array()),
					   .message_count = merger.messages.exchange.message_count,
					   .clock_correction_ns =
						   xt_largest_correction(&merger.messages.exchange)};
	prepare(&merger);
	for (size_t i = 0; i < plan->count && !error; i++)
		error = add_source(&merger, &plan->sources[i], is_quiet);
	xt_progress_clear();
	if (!error && !is_quiet)
		warn(&merger);
	if (!error && !result->timed_count && (merger.cut.drops_events || !result->process_count))
		error = xt_say_no_match(result->process_count);
	result->missing_ranks =
		xt_census_finish(&merger.census, plan->selection.ranks, plan->is_one_named_trace);
	xt_track_map_free(&merger.tracks);
	xt_cut_free(&merger.cut);
	xt_messages_free(&merger.messages);
	free(merger.rewrite.text_id);
	return error;
}

void xt_merge_result_free(struct xt_merge_result *result)
{
	free(result->missing_ranks);
	json_decref(result->unfinished);
}
