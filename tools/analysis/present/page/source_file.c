#include "tools/analysis/present/page/source_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "tools/analysis/support/rows.h"

enum { SIZE_LIMIT = 2 << 20, TAB_WIDTH = 4 };

static bool is_named_like_source(const char *path)
{
	static const char *const endings[] = {".c",   ".cc",  ".cpp", ".cxx", ".c++", ".cl",  ".clcpp",
					      ".cu",  ".cuh", ".h",   ".hh",  ".hpp", ".hxx", ".inc",
					      ".inl", ".ipp", ".tpp", ".f",   ".for", ".f90", ".f95",
					      ".f03", ".f08", ".py",  ".jl",  ".ispc"};
	const char *ending = strrchr(path, '.');

	for (size_t i = 0; ending && i < XT_COUNT(endings); i++)
		if (xt_equal_ignoring_case(ending, endings[i]))
			return true;
	return false;
}

/* NULL if it is not such a file. Opening a device or a pipe could block or have effects, so it looks first.
 */
static json_t *read_text(const char *path, struct stat *status)
{
	char *real = realpath(path, NULL);
	bool is_source = real && is_named_like_source(real) && stat(real, status) == 0 &&
			 S_ISREG(status->st_mode) && status->st_size <= SIZE_LIMIT;
	int file = is_source ? open(real, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;

	free(real);
	if (file < 0)
		return NULL;

	char *bytes = xt_must(malloc((size_t)status->st_size + 1));
	ssize_t length = read(file, bytes, (size_t)status->st_size);
	json_t *text = length > 0 && !memchr(bytes, '\0', (size_t)length)
			       ? xt_json_text(xt_text_of(bytes, (size_t)length))
			       : NULL;

	close(file);
	free(bytes);
	return text;
}

struct xt_source_file xt_source_file_read(const char *path)
{
	struct xt_source_file file = {0};
	struct stat status;
	json_t *text = read_text(path, &status);
	size_t capacity = 0;

	if (!text)
		return file;
	file.changed_ns = xt_min(xt_max(status.st_mtime, 0), XT_VALUE_LIMIT / 1000000000) * 1000000000;
	file.text = xt_must(malloc(TAB_WIDTH * json_string_length(text) + 1));

	char *out = file.text;

	for (const char *at = json_string_value(text); *at; at += *at == '\n') {
		char *line = out;

		for (; *at && *at != '\n'; at++) {
			if (*at == '\t')
				out = mempcpy(out, "    ", TAB_WIDTH - (size_t)(out - line) % TAB_WIDTH);
			else if (*at != '\r')
				*out++ = *at;
		}
		*out++ = '\0';
		XT_RESERVE(file.lines, capacity, file.line_count + 1);
		file.lines[file.line_count++] = line;
	}
	json_decref(text);
	return file;
}

void xt_source_file_free(struct xt_source_file *file)
{
	free(file->lines);
	free(file->text);
}
