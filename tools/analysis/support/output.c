#include "tools/analysis/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "common/message.h"
#include "common/text.h"
#include "tools/analysis/support/alloc.h"
#include "tools/analysis/support/progress.h"
#include "writer/formats/compressor.h"

enum { BUFFER_SIZE = 256 << 10 };

static const char *volatile unfinished_path;

static void remove_draft_and_die(int signal_number)
{
	if (unfinished_path)
		unlink(unfinished_path);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void remove_if_interrupted(const char *path)
{
	static const int signals[] = {SIGHUP, SIGINT, SIGTERM};

	unfinished_path = path;
	signal(SIGXFSZ, SIG_IGN);
	for (size_t i = 0; i < XT_COUNT(signals); i++)
		if (signal(signals[i], remove_draft_and_die) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

struct gzip_file {
	FILE *file;
	struct xt_compressor *compressor;
	struct xt_gzip_sum sum;
	bool has_begun;
};

static bool write_piece(struct gzip_file *gzip, const char *bytes, size_t size, size_t ending)
{
	bytes = xt_must(xt_compress_gzip_piece(gzip->compressor, bytes, &size, !gzip->has_begun, &gzip->sum));
	gzip->has_begun = true;
	return fwrite(bytes, 1, size + ending, gzip->file) == size + ending;
}

static ssize_t write_compressed(void *gzip, const char *bytes, size_t size)
{
	return write_piece(gzip, bytes, size, 0) ? (ssize_t)size : 0;
}

static int close_compressed(void *cookie)
{
	struct gzip_file *gzip = cookie;
	bool has_failed = !write_piece(gzip, "", 0, XT_GZIP_ENDING);

	has_failed |= fclose(gzip->file) != 0;
	xt_compressor_free(gzip->compressor);
	free(gzip);
	return has_failed ? EOF : 0;
}

static FILE *open_stream(int fd, bool is_compressed)
{
	FILE *file = fdopen(fd, "w");

	if (!file || !is_compressed)
		return file;

	struct gzip_file *gzip = xt_must(malloc(sizeof *gzip));

	*gzip = (struct gzip_file){.file = file, .compressor = xt_must(xt_compressor_create())};
	return fopencookie(gzip, "w",
			   (cookie_io_functions_t){.write = write_compressed, .close = close_compressed});
}

static int release(struct xt_output *output, int error)
{
	if (error && unfinished_path)
		unlink(unfinished_path);
	unfinished_path = NULL;
	free(output->path);
	free(output->draft_path);
	free(output->buffer);
	return error;
}

static int say_failure(const struct xt_output *output)
{
	int cause = errno;

	xt_progress_clear();
	xt_say("cannot write %s: %s", output->path, strerror(cause));
	return -EIO;
}

int xt_output_open(struct xt_output *output, const char *path, const struct xt_inputs *inputs,
		   bool may_replace)
{
	struct stat status;

	*output = (struct xt_output){.stream = stdout};
	if (!path || strcmp(path, "-") == 0)
		return 0;

	bool exists = stat(path, &status) == 0, is_file = !exists || S_ISREG(status.st_mode);

	if (exists && is_file && xt_inputs_find(inputs, &status)) {
		xt_say("%s is also an input; choose another name for the output", path);
		return -EEXIST;
	}
	if (exists && is_file && !may_replace) {
		xt_say("%s exists; choose another name, or replace it with --force", path);
		return -EEXIST;
	}
	/* A symbolic link stays one. */
	output->path = (exists && is_file ? realpath(path, NULL) : NULL) ?: xt_sprintf("%s", path);
	output->draft_path = is_file ? xt_sprintf("%s.%d.part", output->path, getpid()) : NULL;

	int fd = open(output->draft_path ?: path, O_WRONLY | O_CLOEXEC | (is_file ? O_CREAT | O_EXCL : 0),
		      exists ? status.st_mode & 0666 : 0666);

	if (fd < 0)
		return release(output, say_failure(output));
	remove_if_interrupted(output->draft_path);
	output->stream = xt_must(open_stream(fd, xt_ends_with(path, ".gz")));
	output->buffer = xt_must(malloc(BUFFER_SIZE));
	setvbuf(output->stream, output->buffer, _IOFBF, BUFFER_SIZE);
	return 0;
}

int xt_output_close(struct xt_output *output, int error)
{
	if (output->stream == stdout)
		return error;

	bool has_failed = ferror(output->stream);

	has_failed |= fclose(output->stream) != 0;
	if (has_failed || (!error && output->draft_path && rename(output->draft_path, output->path) != 0))
		error = say_failure(output);
	return release(output, error);
}
