#include "tools/analysis/job.h"

#include <errno.h>

#include "common/message.h"
#include "tools/analysis/read/excerpt.h"
#include "tools/analysis/read/reader.h"
#include "tools/analysis/summary/read.h"
#include "tools/analysis/support/progress.h"
#include "tools/analysis/tally/tally.h"

/* Other tools' traces name the operators that ours need, so they come first. A pipe may be either. */
enum turn { IMPORTED_FILES, PIPES, OUR_FILES, TURNS };

struct loader {
	struct xt_job *job;
	struct xt_profile imported; /* counts only if no trace is ours */
	struct xt_operators operators;
	struct xt_tally tally;
	struct xt_excerpt excerpt;
	bool has_dropped_ours, has_dropped_any; /* processes, for their rank */
};

/* The selected time counts as elapsed, even if nothing happens at its edges. */
static void mark_edge(struct loader *loader, int64_t time)
{
	time = xt_excerpt_time(&loader->excerpt, time);
	xt_tally_event(&loader->tally, &(struct xt_trace_event){.phase = XT_PHASE_INSTANT,
								.category = XT_PLAIN(""),
								.name = XT_PLAIN(""),
								.start = time,
								.end = time});
}

static bool passes_selection(struct loader *loader, struct xt_read_event *read)
{
	struct xt_excerpt *excerpt = &loader->excerpt;

	if (!excerpt->cut.drops_events)
		return true;
	if (read->event.phase != XT_PHASE_METADATA && read->event.start < excerpt->first)
		mark_edge(loader, read->event.start);
	return xt_excerpt_keeps(excerpt, read);
}

/* Another tool's trace may tell its rank only at its end. */
static bool is_rank_selected(const struct loader *loader, const struct xt_reader *reader)
{
	const struct xt_origin *known = &loader->tally.process.origin;
	struct xt_origin imported = {0};

	if (!known->header)
		xt_reader_import(reader, 0, &imported);

	bool is_selected = xt_cut_keeps_process(&loader->excerpt.cut, known->header ? known : &imported);

	xt_origin_free(&imported);
	return is_selected;
}

static void end_process(struct loader *loader, const struct xt_reader *reader)
{
	struct xt_process *process = &loader->tally.process;
	const struct xt_profile *ours = &loader->job->profile;
	size_t known = ours->process_count;

	if (!process->origin.header)
		xt_reader_import(reader, 0, &process->origin);
	process->path = reader->file.path;
	process->is_cut = reader->file.is_cut;
	process->origin.is_excerpt |= loader->excerpt.cut.drops_events;
	if (loader->excerpt.first <= loader->excerpt.last)
		mark_edge(loader, loader->excerpt.last);
	xt_operators_end_process(&loader->operators, &process->origin);
	if (is_rank_selected(loader, reader)) {
		xt_tally_end(&loader->tally,
			     process->origin.is_imported ? &loader->imported : &loader->job->profile);
	} else {
		struct xt_profile dropped = {0};

		loader->has_dropped_any = true;
		loader->has_dropped_ours |= !process->origin.is_imported;
		xt_tally_end(&loader->tally, &dropped);
		xt_profile_free(&dropped);
	}
	if (loader->job->waits)
		xt_waits_end_process(loader->job->waits,
				     ours->process_count > known ? ours->processes[known] : NULL,
				     loader->excerpt.from);
	xt_tally_begin(&loader->tally, loader->imported.name_limit);
}

/* Its totals are of all its processes together, so it is selected whole or not at all. */
static int add_summary(struct loader *loader, struct xt_reader *reader)
{
	struct xt_profile part = {.name_limit = loader->imported.name_limit};
	int error = xt_summary_read(reader, &part);
	size_t selected = 0;

	for (size_t i = 0; i < part.process_count && !error; i++)
		selected += xt_cut_keeps_process(&loader->excerpt.cut, &part.processes[i]->origin);
	if (selected == part.process_count && !error) {
		xt_profile_add(reader->is_ours ? &loader->job->profile : &loader->imported, &part);
	} else if (selected) {
		xt_progress_clear();
		xt_say("%s adds up several ranks, of which --ranks cannot choose some", reader->file.path);
		error = -EINVAL;
	} else {
		loader->has_dropped_any = true;
		loader->has_dropped_ours |= reader->is_ours;
	}
	xt_profile_free(&part);
	return error;
}

/* Returns 0, or a negative errno after saying why. */
static int tally_events(struct loader *loader, struct xt_reader *reader, bool is_alone)
{
	struct xt_trace_event *event = &reader->current.event;
	struct xt_tally *tally = &loader->tally;
	struct xt_waits *waits = loader->job->waits;
	/* Closing the gaps between a range's runs moves each trace's times in its own way. */
	bool takes_operators = !is_alone && !loader->job->selection.ranges, is_selected = true;
	int status;

	while ((status = xt_reader_next(reader)) > 0) {
		bool is_header = xt_event_is_header(event);

		if (reader->is_summary)
			return add_summary(loader, reader);
		if (is_header && tally->process.origin.header)
			end_process(loader, reader);
		/* Messages are matched by their order, so the calls that are not selected count too. */
		if (waits && (is_selected || is_header))
			xt_waits_add(waits, event);
		if ((is_selected || is_header) && passes_selection(loader, &reader->current)) {
			tally->operators = reader->is_ours ? &loader->operators : NULL;
			xt_tally_event(tally, event);
			if (waits)
				xt_waits_select(waits, event);
			if (takes_operators && !tally->process.origin.header)
				xt_operators_add(&loader->operators, event);
			loader->job->event_count++;
		}
		if (is_header || reader->file.event_count == 1)
			is_selected = is_rank_selected(loader, reader);
		if (!is_selected && !tally->process.origin.is_merged)
			return 0;
	}
	return status;
}

static int read_file(struct loader *loader, const struct xt_input *input, bool is_alone)
{
	struct xt_reader reader;
	int status = xt_excerpt_begin_file(&loader->excerpt, input) ?: xt_reader_open(&reader, input->path);

	if (status)
		return status;
	reader.takes_summaries = !loader->excerpt.cut.drops_events;
	status = tally_events(loader, &reader, is_alone);
	if (reader.file.event_count && !reader.is_summary)
		end_process(loader, &reader);
	loader->job->empty_count += !reader.file.event_count;
	status = status ?: xt_reader_conclude(&reader, is_alone);
	xt_reader_close(&reader);
	return status;
}

/* Returns the turn, or a negative errno after saying why. */
static int turn_of(const struct xt_input *input)
{
	struct xt_reader reader;

	if (!input->is_regular)
		return PIPES;

	int status = xt_reader_open(&reader, input->path);

	if (status)
		return status;
	reader.takes_summaries = true;
	status = xt_reader_next(&reader);
	xt_reader_close(&reader);
	return status < 0 ? status : reader.is_ours ? OUR_FILES : IMPORTED_FILES;
}

static int read_files(struct loader *loader, const struct xt_inputs *inputs)
{
	size_t count = inputs->files.count;
	int *turns = xt_must(calloc(count, sizeof *turns)), error = 0;

	xt_progress_begin("Looking at the traces", 0);
	for (size_t i = 0; i < count && count > 1 && !error; i++)
		error = (int)xt_min(turns[i] = turn_of(inputs->files.records[i]), 0);
	xt_progress_begin("Reading",
			  inputs->total_size * (loader->job->selection.ranges ? XT_RANGE_PASSES + 1 : 1));
	for (int turn = 0; turn < TURNS; turn++)
		for (size_t i = 0; i < count && !error; i++)
			if (turns[i] == turn)
				error = read_file(loader, inputs->files.records[i], count == 1);
	xt_progress_clear();
	free(turns);
	return error;
}

/* Returns 0, or a negative errno after saying that the selection leaves nothing. */
static int check_selection(const struct loader *loader)
{
	const struct xt_excerpt *excerpt = &loader->excerpt;

	if (!loader->job->profile.process_count &&
	    (loader->imported.process_count ? loader->has_dropped_ours : loader->has_dropped_any))
		return xt_say_no_match(false);
	xt_cut_warn(&excerpt->cut);
	return excerpt->cut.drops_events && !excerpt->has_match ? xt_say_no_match(true) : 0;
}

static int by_rank(const void *a, const void *b)
{
	const struct xt_origin *x = &(*(struct xt_process *const *)a)->origin;
	const struct xt_origin *y = &(*(struct xt_process *const *)b)->origin;

	return XT_ORDER(x->rank, y->rank) ?: XT_ORDER(x->pid, y->pid);
}

int xt_job_read(struct xt_job *job, const struct xt_inputs *inputs)
{
	struct xt_profile *profile = &job->profile;
	struct loader loader = {.job = job, .imported.name_limit = profile->name_limit};

	xt_tally_begin(&loader.tally, profile->name_limit);

	int error = xt_excerpt_init(&loader.excerpt, inputs, &job->selection) ?: read_files(&loader, inputs) ?: check_selection(&loader);

	xt_excerpt_free(&loader.excerpt);
	if (job->waits && !error)
		xt_waits_finish(job->waits);
	job->is_one_named = xt_inputs_is_one_named(inputs);
	job->imported_count = profile->process_count ? loader.imported.process_count : 0;
	xt_profile_add(profile, profile->process_count ? &loader.operators.totals : &loader.imported);
	xt_profile_free(&loader.imported);
	xt_operators_free(&loader.operators);
	if (profile->lacks_memory)
		xt_out_of_memory();
	if (!profile->process_count)
		return error ?: xt_say_no_events();
	qsort(profile->processes, profile->process_count, sizeof *profile->processes, by_rank);
	return error;
}
