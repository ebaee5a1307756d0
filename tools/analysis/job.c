#include "tools/analysis/job.h"

#include "tools/analysis/read/reader.h"
#include "tools/analysis/support/progress.h"
#include "tools/analysis/tally/tally.h"

/* Other tools' traces name the operators that ours need, so they come first. A pipe may be either. */
enum turn { IMPORTED_FILES, PIPES, OUR_FILES, TURNS };

struct loader {
	struct xt_job *job;
	struct xt_profile imported; /* counts only if no trace is ours */
	struct xt_operators operators;
	struct xt_tally tally;
};

static void end_process(struct loader *loader, const struct xt_reader *reader)
{
	struct xt_process *process = &loader->tally.process;

	if (!process->origin.header)
		xt_reader_import(reader, 0, &process->origin);
	process->path = reader->file.path;
	process->is_cut = reader->file.is_cut;
	xt_operators_end_process(&loader->operators, &process->origin);
	xt_tally_end(&loader->tally, process->origin.is_imported ? &loader->imported : &loader->job->profile);
	xt_tally_begin(&loader->tally, loader->imported.name_limit);
}

static int read_file(struct loader *loader, const char *path, bool is_alone)
{
	struct xt_reader reader;
	const struct xt_trace_event *event = &reader.current.event;
	struct xt_tally *tally = &loader->tally;
	int status = xt_reader_open(&reader, path);

	if (status)
		return status;
	while ((status = xt_reader_next(&reader)) > 0) {
		if (xt_event_is_header(event) && tally->process.origin.header)
			end_process(loader, &reader);
		tally->operators = reader.is_ours ? &loader->operators : NULL;
		xt_tally_event(tally, event);
		if (!is_alone && !tally->process.origin.header)
			xt_operators_add(&loader->operators, event);
	}
	if (reader.file.event_count)
		end_process(loader, &reader);
	loader->job->event_count += reader.file.event_count;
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
	xt_progress_begin("Reading", inputs->total_size);
	for (int turn = 0; turn < TURNS; turn++)
		for (size_t i = 0; i < count && !error; i++)
			if (turns[i] == turn)
				error = read_file(loader, ((struct xt_input *)inputs->files.records[i])->path,
						  count == 1);
	xt_progress_clear();
	free(turns);
	return error;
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

	int error = read_files(&loader, inputs);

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
