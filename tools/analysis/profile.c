#include "tools/analysis/profile.h"

#include "tools/analysis/plan.h"
#include "tools/analysis/progress.h"
#include "tools/analysis/tally.h"

void *xt_profile_row_unless_full(struct xt_profile *profile, struct xt_table *table, struct xt_token name,
				 size_t record_size, bool is_full)
{
	/* Keys are valid text, so a name that matches one as it stands, without escapes, needs no decoding.
	 */
	if (name.length > 2 && *name.at == '"' && !memchr(name.at, '\\', name.length)) {
		void *record = xt_table_find(table, name.at + 1, name.length - 2);

		if (record)
			return record;
	}
	name = xt_token_text(name, &profile->scratch);
	if (is_full && !xt_table_find(table, name.at, name.length))
		name = XT_TOKEN(XT_OTHER_NAME);
	return xt_table_get(table, name.at, name.length, record_size);
}

void *xt_profile_row(struct xt_profile *profile, struct xt_table *table, struct xt_token name,
		     size_t record_size)
{
	return xt_profile_row_unless_full(profile, table, name, record_size, table->count >= XT_NAME_LIMIT);
}

static struct xt_process *begin_process(struct xt_profile *profile, const char *path)
{
	struct xt_process *process = xt_must(calloc(1, sizeof *process));

	process->path = path;
	process->first = XT_VALUE_LIMIT;
	XT_RESERVE(profile->processes, profile->process_capacity, profile->process_count + 1);
	profile->processes[profile->process_count++] = process;
	return process;
}

static int by_index(const void *a, const void *b)
{
	return XT_ORDER((*(struct xt_device_use *const *)a)->index,
			(*(struct xt_device_use *const *)b)->index);
}

/* Frees all but the totals, so that memory does not grow with each rank's working state. */
static void end_process(struct xt_profile *profile, struct xt_process *process)
{
	for (size_t i = 0; i < process->devices.count; i++)
		for (int level = 0; level < XT_DEVICE_LEVELS; level++)
			xt_coverage_finish(
				&((struct xt_device_use *)process->devices.records[i])->levels[level]);
	if (process->devices.count)
		qsort(process->devices.records, process->devices.count, sizeof(void *), by_index);
	xt_coverage_finish(&process->compiling);
	xt_allocations_finish(&process->allocations);
	xt_table_free(&process->modules, NULL);
	xt_census_add(&profile->census, &process->origin);
}

static void free_device(void *device)
{
	json_decref(((struct xt_device_use *)device)->description);
}

static void free_process(struct xt_process *process)
{
	xt_origin_free(&process->origin);
	json_decref(process->summary);
	xt_table_free(&process->devices, free_device);
	xt_table_free(&process->threads, NULL);
	free(process);
}

/* Another tool's record of the same work would count it twice. */
static bool is_left_out(const struct xt_process *process)
{
	return process->has_header && process->origin.is_imported;
}

static int read_events(struct xt_profile *profile, struct xt_reader *reader)
{
	struct xt_process *process = begin_process(profile, reader->path);
	int status;

	while ((status = xt_reader_next(reader)) > 0) {
		if (!xt_event_is_header(&reader->event)) {
			if (!is_left_out(process))
				xt_tally(profile, &reader->event);
			continue;
		}
		if (process->has_header) {
			end_process(profile, process);
			process = begin_process(profile, reader->path);
		}
		process->has_header = true;
		status = xt_origin_read(&process->origin, reader);
		if (status)
			break;
	}
	if (!process->has_header)
		xt_origin_import(&process->origin, reader);
	end_process(profile, process);
	return status;
}

static int read_file(struct xt_profile *profile, const char *path)
{
	struct xt_reader reader;
	int error = xt_reader_open(&reader, path);

	if (error)
		return error;
	error = read_events(profile, &reader);
	if (!error)
		xt_reader_warn(&reader);
	profile->event_count += reader.event_count;
	xt_reader_close(&reader);
	return error;
}

static int by_rank(const void *a, const void *b)
{
	const struct xt_origin *x = &(*(struct xt_process *const *)a)->origin;
	const struct xt_origin *y = &(*(struct xt_process *const *)b)->origin;

	return XT_ORDER(x->rank, y->rank) ?: XT_ORDER(x->pid, y->pid);
}

static void order_processes(struct xt_profile *profile)
{
	size_t kept = 0;

	for (size_t i = 0; i < profile->process_count; i++) {
		if (is_left_out(profile->processes[i]))
			free_process(profile->processes[i]);
		else
			profile->processes[kept++] = profile->processes[i];
	}
	profile->imported_count += profile->process_count - kept;
	profile->process_count = kept;
	if (kept)
		qsort(profile->processes, kept, sizeof *profile->processes, by_rank);
}

static int read_operators(struct xt_profile *profile, const struct xt_source *source)
{
	struct xt_reader reader;
	int status = xt_reader_open(&reader, source->path);

	if (status)
		return status;
	while ((status = xt_reader_next(&reader)) > 0)
		xt_tally_operator(profile, &source->origin, &reader.event);
	if (!status)
		xt_reader_warn(&reader);
	xt_reader_close(&reader);
	profile->imported_count++;
	return status;
}

/* Beside a trace of ours, torch.profiler's only say which operator launched what. Marks those as done. */
static int read_imports(struct xt_profile *profile, const struct xt_inputs *inputs, bool *is_done)
{
	size_t count = inputs->files.count, imported_count = 0;
	struct xt_source *sources = xt_must(calloc(count, sizeof *sources));
	int error = 0;

	for (size_t i = 0; i < count && count > 1 && !error; i++) {
		const struct xt_input *input = inputs->files.records[i];

		if (input->is_regular && input->size)
			error = xt_source_probe(&sources[i], input);
		is_done[i] = sources[i].origin.is_imported && !sources[i].origin.is_merged;
		imported_count += is_done[i];
	}
	xt_progress_begin("Reading", inputs->total_size);
	for (size_t i = 0; i < count; i++) {
		is_done[i] &= imported_count + inputs->empty_count < count;
		if (is_done[i] && !error)
			error = read_operators(profile, &sources[i]);
		xt_origin_free(&sources[i].origin);
	}
	free(sources);
	xt_operators_index(&profile->operator_spans);
	return error;
}

int xt_profile_read(struct xt_profile *profile, const struct xt_inputs *inputs)
{
	bool *is_done = xt_must(calloc(inputs->files.count, sizeof *is_done));

	xt_progress_begin("Looking at the traces", 0);

	int error = read_imports(profile, inputs, is_done);

	for (size_t i = 0; i < inputs->files.count && !error; i++) {
		const struct xt_input *input = inputs->files.records[i];

		if (!is_done[i] && !xt_inputs_skips(inputs, input))
			error = read_file(profile, input->path);
	}
	free(is_done);
	xt_progress_clear();
	order_processes(profile);
	if (xt_inputs_is_one_named(inputs) && profile->census.count == 1 && !profile->census.merged_ranks)
		profile->census.world_size = 0;
	return error;
}

static void free_kernel(void *kernel)
{
	xt_durations_free(kernel);
	xt_table_free(&((struct xt_kernel_totals *)kernel)->metrics, NULL);
}

static void free_call(void *call)
{
	xt_durations_free(call);
	xt_table_free(&((struct xt_call_totals *)call)->failures, NULL);
}

void xt_profile_free(struct xt_profile *profile)
{
	xt_table_free(&profile->kernels, free_kernel);
	xt_table_free(&profile->shapes, xt_durations_free);
	xt_table_free(&profile->calls, free_call);
	xt_table_free(&profile->copies, xt_durations_free);
	xt_table_free(&profile->ranges, NULL);
	xt_table_free(&profile->call_sites, NULL);
	xt_table_free(&profile->operators, NULL);
	xt_operators_free(&profile->operator_spans);
	xt_table_free(&profile->notes, NULL);
	for (size_t i = 0; i < profile->process_count; i++)
		free_process(profile->processes[i]);
	free(profile->processes);
	xt_census_free(&profile->census);
	free(profile->recent);
	free(profile->scratch.data);
	free(profile->parts.items);
}
