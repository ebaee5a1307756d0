#include "tools/analysis/merge.h"

#include <errno.h>
#include <inttypes.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/cut.h"
#include "tools/analysis/edit.h"
#include "tools/analysis/progress.h"
#include "tools/analysis/rewrite.h"
#include "tools/analysis/rows.h"
#include "tools/analysis/tracks.h"

enum { ORDERS_PER_PROCESS = 512, FIRST_DEVICE_ORDER = 5000000 };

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
	struct xt_bytes line, scratch, normal_text;
	struct xt_read_event normal_event;

	/* The process being merged. */
	const struct xt_origin *origin;
	int64_t time_offset;
	bool is_selected, has_ended_normally;
};

static void emit(struct merger *merger, struct xt_bytes *text)
{
	merger->result->event_count++;
	merger->error = merger->error ?: merger->sink.add(merger->sink.context, text);
}

/* In an excerpt, a process or device that has no event left is not listed. */
static void emit_metadata(struct merger *merger, struct xt_track_group *group)
{
	if (group->is_shown || !merger->cut.drops_events) {
		emit(merger, &merger->line);
		return;
	}
	xt_bytes_add(&group->held, merger->line.data, merger->line.length);
	XT_ADD(&group->held, "\n");
}

static void show(struct merger *merger, struct xt_track_group *group)
{
	group->is_shown = true;
	for (size_t done = 0; done < group->held.length; done++) {
		const char *line = group->held.data + done;
		size_t length = (size_t)((const char *)rawmemchr(line, '\n') - line);

		merger->line.length = 0;
		xt_bytes_add(&merger->line, line, length);
		emit(merger, &merger->line);
		done += length;
	}
}

/* Takes over `args`. */
static void make_metadata(struct merger *merger, struct xt_track_group *group, int64_t tid, const char *name,
			  json_t *args)
{
	json_t *event = xt_must(json_pack("{s:s, s:s, s:I, s:I, s:o}", "ph", "M", "name", name, "pid",
					  (json_int_t)group->pid, "tid", (json_int_t)tid, "args", args));
	char *text = xt_must(json_dumps(event, JSON_COMPACT));

	merger->line.length = 0;
	xt_bytes_add(&merger->line, text, strlen(text));
	free(text);
	json_decref(event);
	emit_metadata(merger, group);
}

static void name_group(struct merger *merger, struct xt_track_group *group, struct xt_token value)
{
	const struct xt_origin *origin = merger->origin;
	struct xt_token name = xt_token_text(value, &merger->scratch);
	char *label = xt_origin_label(origin);
	char *suffix = xt_sprintf(" (%s)", label), *original = xt_sprintf("%.*s", (int)name.length, name.at);

	if (xt_ends_with(original, suffix) && !origin->is_merged)
		original[strlen(original) - strlen(suffix)] = '\0';

	char *title = origin->is_merged
			      ? xt_sprintf("%s", original)
			      : xt_sprintf("%s%s%s%s: %s", label, *origin->host ? " on " : "", origin->host,
					   origin->is_imported ? ", imported" : "", original);

	make_metadata(merger, group, 0, "process_name", json_pack("{s:o}", "name", xt_json_string(title)));
	free(title);
	free(original);
	free(suffix);
	free(label);
}

/* A process's devices follow it, in their own order. */
static void order_group(struct merger *merger, struct xt_track_group *group, int64_t order)
{
	if (merger->origin->is_merged)
		order %= ORDERS_PER_PROCESS;
	else
		order = order < FIRST_DEVICE_ORDER
				? 0
				: xt_min(order - FIRST_DEVICE_ORDER + 1, ORDERS_PER_PROCESS - 1);
	order += (int64_t)merger->result->process_count * ORDERS_PER_PROCESS;
	make_metadata(merger, group, 0, "process_sort_index",
		      json_pack("{s:i}", "sort_index", (int)xt_min(order, INT32_MAX)));
}

static bool is_name(struct xt_token id)
{
	return id.length > 2 && *id.at == '"';
}

static struct xt_track_group *group_of(struct merger *merger, struct xt_token pid)
{
	bool is_new;
	struct xt_track_group *group = xt_track_group_of(&merger->tracks, pid, &is_new);

	if (is_new && is_name(pid)) {
		name_group(merger, group, pid);
		order_group(merger, group, INT32_MAX);
	}
	return group;
}

static struct xt_merged_thread *thread_of(struct merger *merger, struct xt_track_group *group,
					  struct xt_token tid)
{
	bool is_new;
	struct xt_merged_thread *thread = xt_track_thread_of(group, tid, &is_new);

	if (is_new && is_name(tid))
		make_metadata(merger, group, thread->tid, "thread_name",
			      json_pack("{s:o?}", "name", xt_token_load(tid)));
	return thread;
}

static void set_time(json_t *header, const char *key, int64_t ns)
{
	xt_set(header, key, json_sprintf("%" PRId64, ns));
}

static void emit_header(struct merger *merger)
{
	const struct xt_plan *plan = merger->plan;
	json_t *header = xt_must(json_copy(merger->origin->header));
	char *pid = xt_sprintf("%" PRId64, merger->origin->track_pid);
	struct xt_track_group *group = group_of(merger, (struct xt_token){pid, strlen(pid)});

	free(pid);
	set_time(header, "base_ns", plan->base_ns);
	set_time(header, "start_ns", xt_sum(plan->start_ns, plan->selection.from));
	xt_set_integer(header, "pid", merger->origin->pid);
	xt_set(header, "merged", json_true());
	if (merger->cut.drops_events)
		xt_set(header, "excerpt", json_true());
	if (plan->selection.ranks)
		xt_set(header, "merged_ranks", xt_json_string(plan->selection.ranks));
	if (plan->selection.aligns_starts)
		xt_set(header, "aligned", json_true());
	if (plan->moves_to_realtime)
		xt_set(header, "clock", json_string("realtime"));
	if (plan->moves_to_realtime || plan->selection.aligns_starts)
		json_object_del(header, "clocks_ahead_ns");
	group->is_shown = true;
	make_metadata(merger, group, 0, "xputrace", header);
}

static void begin_process(struct merger *merger, const struct xt_source *source,
			  const struct xt_origin *origin)
{
	merger->origin = origin;
	merger->is_selected = xt_cut_keeps_process(&merger->cut, origin);
	merger->has_ended_normally = origin->is_imported;
	xt_census_add(&merger->census, origin);
	if (!merger->is_selected)
		return;
	merger->time_offset =
		xt_max(xt_sum(origin->base_ns - merger->plan->base_ns, source->shift_ns), -XT_VALUE_LIMIT);
	merger->rewrite.id_offset = merger->rewrite.next_free_id;
	merger->rewrite.number = ++merger->result->process_count;
	merger->result->is_simulated |= origin->is_simulated;
	xt_track_map_next_process(&merger->tracks);
	emit_header(merger);
}

static void end_process(struct merger *merger)
{
	if (merger->is_selected && !merger->has_ended_normally) {
		char *label = xt_origin_label(merger->origin);

		json_array_append_new(merger->result->unfinished, xt_json_string(label));
		free(label);
	}
}

static void add_metadata(struct merger *merger, const struct xt_read_event *event,
			 struct xt_track_group *group)
{
	if (XT_IS_STRING(event->name, "process_name")) {
		name_group(merger, group, XT_ARG(event, "name"));
		return;
	}
	if (XT_IS_STRING(event->name, "process_sort_index")) {
		order_group(merger, group, xt_token_count(XT_ARG(event, "sort_index"), 0));
		return;
	}
	if (XT_IS_STRING(event->name, "xputrace_device"))
		group->is_excluded = xt_cut_excludes_device(&merger->cut, event);
	else if (XT_IS_STRING(event->name, "xputrace_summary"))
		merger->has_ended_normally = !XT_ARG(event, "ending").length;
	xt_rewrite(&merger->rewrite, event, &merger->line);
	emit_metadata(merger, group);
}

static const struct xt_read_event *normalized(struct merger *merger, const struct xt_read_event *event)
{
	if (!event->is_irregular)
		return event;
	merger->normal_text.length = 0;
	xt_token_normalize(event->text, &merger->normal_text);
	xt_event_rescan(&merger->normal_event, &merger->normal_text);
	return &merger->normal_event;
}

static void add_event(struct merger *merger, const struct xt_read_event *event)
{
	struct xt_rewrite *rewrite = &merger->rewrite;
	struct xt_track_group *group = group_of(merger, event->pid);
	struct xt_merged_thread *thread = thread_of(merger, group, event->tid);

	rewrite->pid = group->pid;
	rewrite->tid = thread->tid;
	rewrite->start = event->has_time ? event->start + merger->time_offset : 0;
	rewrite->drops_arrow = false;
	if (event->phase == 'M') {
		add_metadata(merger, event, group);
		return;
	}
	if (rewrite->start < 0 || rewrite->start >= XT_VALUE_LIMIT - event->duration) {
		merger->unplaceable_count++;
		return;
	}
	if (merger->cut.drops_events) {
		/* Another tool describes no devices, and names them only in its events. */
		bool is_excluded = group->is_excluded || (merger->origin->is_imported &&
							  xt_cut_excludes_device(&merger->cut, event));

		if (is_excluded ||
		    !xt_cut_keeps_event(&merger->cut, event, rewrite->start, &thread->kept_begins))
			return;
		rewrite->drops_arrow = xt_cut_breaks_arrow(&merger->cut, event, rewrite->start);
	}
	if (!group->is_shown)
		show(merger, group);
	merger->result->timed_count++;
	xt_rewrite(rewrite, event, &merger->line);
	emit(merger, &merger->line);
}

static int add_events(struct merger *merger, const struct xt_source *source, struct xt_reader *reader)
{
	struct xt_origin later = {0};
	bool has_passed_header = false;
	int status = 0;

	while (!merger->error && (status = xt_reader_next(reader)) > 0) {
		if (!xt_event_is_header(&reader->event)) {
			if (merger->is_selected)
				add_event(merger, normalized(merger, &reader->event));
		} else if (has_passed_header) {
			end_process(merger);
			merger->error = xt_origin_read(&later, reader);
			if (!merger->error)
				begin_process(merger, source, &later);
		} else {
			has_passed_header = true;
		}
	}
	end_process(merger);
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
		xt_reader_warn(&reader);
	xt_reader_close(&reader);
	return error;
}

static void prepare(struct merger *merger)
{
	const struct xt_plan *plan = merger->plan;
	int64_t total_size = 0;

	xt_cut_init(&merger->cut, &plan->selection, plan->start_ns - plan->base_ns);
	merger->rewrite.arrow_offset = plan->may_have_imports ? ARROW_OFFSET_BESIDE_IMPORTS : 0;
	for (size_t i = 0; i < plan->count; i++)
		total_size += plan->sources[i].size;
	xt_progress_begin("Merging", total_size);
}

static void warn(const struct merger *merger)
{
	xt_cut_warn(&merger->cut);
	if (merger->unplaceable_count)
		xt_say("left out %" PRIu64 " events whose time lies outside the merged trace's range",
		       merger->unplaceable_count);
}

int xt_merge(const struct xt_plan *plan, struct xt_sink sink, bool is_quiet, struct xt_merge_result *result)
{
	struct merger merger = {.plan = plan, .sink = sink, .result = result};
	int error = 0;

	*result = (struct xt_merge_result){.unfinished = xt_must(json_array())};
	prepare(&merger);
	for (size_t i = 0; i < plan->count && !error; i++)
		error = add_source(&merger, &plan->sources[i], is_quiet);
	xt_progress_clear();
	if (!error && !is_quiet)
		warn(&merger);
	if (!error && !result->timed_count && (merger.cut.drops_events || !result->process_count)) {
		xt_say("%s", result->process_count
				     ? "no event matches the selection; `xputrace report` shows how "
				       "long the traces are and which devices they use"
				     : "no trace is of a rank that --ranks names");
		error = -ENOENT;
	}
	if (plan->is_one_named_trace && merger.census.count == 1)
		merger.census.world_size = 0;
	result->missing_ranks = xt_census_missing(&merger.census, plan->selection.ranks);
	xt_census_free(&merger.census);
	xt_track_map_free(&merger.tracks);
	xt_cut_free(&merger.cut);
	xt_event_free(&merger.normal_event);
	free(merger.rewrite.parts.items);
	free(merger.line.data);
	free(merger.scratch.data);
	free(merger.normal_text.data);
	return error;
}

void xt_merge_result_free(struct xt_merge_result *result)
{
	free(result->missing_ranks);
	json_decref(result->unfinished);
}
