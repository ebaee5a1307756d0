#include "tools/analysis/support/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/support/alloc.h"

const struct xt_input *xt_inputs_find(const struct xt_inputs *inputs, const struct stat *status)
{
	uint64_t key[] = {status->st_dev, status->st_ino};

	return xt_table_find(&inputs->files, key, sizeof key);
}

static int add_file(struct xt_inputs *inputs, const char *path, const struct stat *status)
{
	uint64_t key[] = {status->st_dev, status->st_ino};
	struct xt_input *input = xt_must(xt_table_get(&inputs->files, key, sizeof key, sizeof *input));

	if (input->path) {
		xt_say("%s is named twice, and counts once", path);
		return 0;
	}
	*input = (struct xt_input){xt_sprintf("%s", path), status->st_size,
				   S_ISREG(status->st_mode) && strcmp(path, "-") != 0};
	inputs->total_size += input->size;
	return 0;
}

static int look_up(const char *path, struct stat *status)
{
	if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0)
		return 0;
	xt_say("cannot open %s: %s", path, strerror(errno));
	return -ENOENT;
}

static int has_trace_name(const struct dirent *entry)
{
	static const char *const suffixes[] = {".json",       ".json.gz", ".pftrace",
					       ".pftrace.gz", ".summary", ".summary.gz"};

	for (size_t i = 0; i < XT_COUNT(suffixes) && entry->d_name[0] != '.'; i++)
		if (xt_has_suffix(entry->d_name, suffixes[i]))
			return true;
	return false;
}

static int add_folder(struct xt_inputs *inputs, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, has_trace_name, versionsort), error = 0;

	inputs->has_folder = true;
	if (count <= 0) {
		xt_say("cannot read traces from the folder %s: %s", folder,
		       count ? strerror(errno)
			     : "it has no *.json, *.pftrace or *.summary file, plain or gzipped");
		error = -ENOENT;
	}
	for (int i = 0; i < count; i++) {
		char *path = xt_sprintf("%s%s%s", folder, xt_ends_with(folder, "/") ? "" : "/",
					entries[i]->d_name);
		struct stat status;

		error = error ?: look_up(path, &status) ?: add_file(inputs, path, &status);
		free(path);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return error;
}

int xt_inputs_add(struct xt_inputs *inputs, const char *path)
{
	struct stat status;

	return look_up(path, &status)
		       ?: S_ISDIR(status.st_mode) ? add_folder(inputs, path)
						  : add_file(inputs, path, &status);
}

static void free_input(void *input)
{
	free(((struct xt_input *)input)->path);
}

void xt_inputs_free(struct xt_inputs *inputs)
{
	xt_table_free(&inputs->files, free_input);
}
