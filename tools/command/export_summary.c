#include "tools/command/export_summary.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>

#include "common/message.h"
#include "common/rank.h"
#include "common/settings.h"
#include "common/text.h"
#include "tools/analysis/job.h"
#include "tools/analysis/present/render.h"
#include "tools/analysis/summary/write.h"
#include "tools/analysis/support/output.h"

/* The totals of several processes get the room of up to this many. */
enum { MOST_SHARES_OF_ROOM = 8 };

#define PART_PREFIX "part-"

static int write_profile(FILE *stream, struct xt_profile *profile)
{
	size_t first_size =
		XT_SUMMARY_SIZE * (size_t)xt_min((int64_t)profile->process_count, MOST_SHARES_OF_ROOM);
	char *room = xt_must(malloc(XT_SUMMARY_ROOM(first_size))), *end = room;

	for (size_t i = 0; i < profile->process_count && end; i++) {
		end = xt_summary_write(profile, i, room, i ? XT_SUMMARY_SIZE : first_size);
		if (end)
			fwrite(room, 1, (size_t)(end - room), stream);
		else
			xt_say("%s describes its process or its devices at more length than a summary has "
			       "room for",
			       profile->processes[i]->path);
	}
	fputc(']', stream);
	free(room);
	if (profile->lacks_memory)
		xt_out_of_memory();
	return end ? 0 : -EFBIG;
}

static void describe(const char *path, const struct xt_profile *profile, bool as_json)
{
	bool is_simulated = false;

	for (size_t i = 0; i < profile->process_count; i++)
		is_simulated |= profile->processes[i]->origin.is_simulated;
	if (!as_json) {
		xt_say("wrote %s: the totals of %zu process%s%s", path, profile->process_count,
		       profile->process_count == 1 ? "" : "es", is_simulated ? " (simulated)" : "");
		return;
	}

	json_t *description =
		xt_must(json_pack("{s:o, s:I, s:b}", "output", xt_json_string(path), "processes",
				  (json_int_t)profile->process_count, "simulated", is_simulated));

	xt_print_json(stdout, description);
	json_decref(description);
}

/* `to` has all the inputs, of which none may be replaced. */
static int summarize(const struct xt_inputs *inputs, const char *path, const struct xt_destination *to,
		     bool as_json)
{
	struct xt_job job = {0};
	struct xt_output output;
	int error = xt_output_open(&output, path, to->inputs, to->may_replace);

	if (error)
		return error;
	error = xt_output_close(&output,
				xt_job_read(&job, inputs) ?: write_profile(output.stream, &job.profile));
	if (!error)
		describe(path, &job.profile, as_json);
	xt_profile_free(&job.profile);
	return error;
}

static bool holds_an_input(const struct stat *folder, const struct xt_inputs *inputs)
{
	bool holds = false;
	char *previous = NULL;

	for (size_t i = 0; i < inputs->files.count && !holds; i++) {
		char *path = xt_sprintf("%s", ((const struct xt_input *)inputs->files.records[i])->path);
		char *parent = xt_sprintf("%s", dirname(path));
		struct stat status;

		holds = (!previous || strcmp(parent, previous) != 0) && stat(parent, &status) == 0 &&
			status.st_dev == folder->st_dev && status.st_ino == folder->st_ino;
		free(path);
		free(previous);
		previous = parent;
	}
	free(previous);
	return holds;
}

/* Parts in the inputs' folder would be inputs to the ranks that look later, and those that another number of
 * ranks wrote would count their processes twice. */
static int prepare_folder(const struct xt_destination *to, const char *ending)
{
	DIR *folder = mkdir(to->path, 0777) == 0 || errno == EEXIST ? opendir(to->path) : NULL;
	const char *obstacle = folder ? NULL : strerror(errno);
	struct stat status;

	if (folder && fstat(dirfd(folder), &status) == 0 && holds_an_input(&status, to->inputs))
		obstacle = "it holds inputs; choose another";
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (xt_starts_with(entry->d_name, PART_PREFIX) && xt_ends_with(entry->d_name, ".summary") &&
		    !xt_ends_with(entry->d_name, ending))
			obstacle = "it holds parts that another number of ranks wrote; remove them, or "
				   "choose another";
	if (folder)
		closedir(folder);
	if (obstacle)
		xt_say("cannot write into the folder %s: %s", to->path, obstacle);
	return obstacle ? -EINVAL : 0;
}

/* Every rank has the same list, and takes its own stretch of it. */
static int summarize_share(const struct xt_destination *to, bool as_json, int rank, int size)
{
	const struct xt_table *files = &to->inputs->files;
	size_t first = files->count * (size_t)rank / (size_t)size,
	       end = files->count * ((size_t)rank + 1) / (size_t)size;
	struct xt_inputs share = {0};
	char *ending = xt_sprintf("-of-%d.summary", size),
	     *path = xt_sprintf("%s%s" PART_PREFIX "%d%s", to->path, xt_ends_with(to->path, "/") ? "" : "/",
				rank, ending);
	int error = prepare_folder(to, ending);

	for (size_t i = first; i < end && !error; i++)
		error = xt_inputs_add(&share, ((const struct xt_input *)files->records[i])->path);
	if (!error && share.files.count)
		error = summarize(&share, path, to, as_json);
	xt_inputs_free(&share);
	free(ending);
	free(path);
	return error;
}

int xt_export_summary(const struct xt_destination *to, bool as_json)
{
	int rank = xt_rank(), size = xt_world_size();

	/* Some launchers do not say the size, so their users may. */
	if (rank >= 0 && size < 0 && !xt_parse_number(getenv("WORLD_SIZE") ?: "", &size))
		size = -1;
	if (rank > 0 && size <= rank) {
		if (rank == 1)
			xt_say("the launcher does not say how many ranks there are, so rank 0 reads every "
			       "file; set WORLD_SIZE to share the work");
		return 0;
	}
	if (rank < 0 || size <= 1)
		return summarize(to->inputs, to->path, to, as_json);
	if (strcmp(to->path, "-") != 0 && !xt_is_summary_output(XT_FORMAT_BY_SUFFIX, to->path))
		return summarize_share(to, as_json, rank, size);
	xt_say("each of the launcher's %d ranks writes a file, so name a folder with --output", size);
	return -EINVAL;
}
