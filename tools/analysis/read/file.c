#include "tools/analysis/read/file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/message.h"
#include "tools/analysis/support/progress.h"

enum { GZIP_BUFFER_SIZE = 64 << 10 };

int xt_trace_file_open(struct xt_trace_file *file, const char *path)
{
	*file = (struct xt_trace_file){.path = path, .said = {-1, -1, -1, NULL}};
	file->stream = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
	if (!file->stream) {
		xt_say("cannot open %s: %s", path, strerror(errno));
		return -EIO;
	}
	gzbuffer(file->stream, GZIP_BUFFER_SIZE);
	xt_bytes_room(&file->window, XT_WINDOW_PADDING);

	int error = xt_trace_file_refill(file);

	if (error)
		xt_trace_file_close(file);
	return error;
}

int xt_trace_file_refill(struct xt_trace_file *file)
{
	struct xt_bytes *window = &file->window;
	size_t kept = window->length - file->position, wanted = kept > XT_READ_SIZE ? kept : XT_READ_SIZE;
	z_off_t offset_before = gzoffset(file->stream);
	int error;

	memmove(window->data, window->data + file->position, kept);
	file->window_offset += file->position;
	file->position = 0;
	window->length = kept;

	int size = gzread(file->stream, xt_bytes_room(window, wanted + XT_WINDOW_PADDING), (unsigned)wanted);
	const char *cause = gzerror(file->stream, &error);

	if (error != Z_OK && error != Z_BUF_ERROR) {
		xt_progress_clear();
		xt_say("cannot read %s after byte %" PRIu64 ": %s%s", file->path, file->window_offset + kept,
		       error == Z_ERRNO ? "" : "its compressed data is damaged:",
		       strrchr(cause, ':') + 1 + (error == Z_ERRNO));
		return -EIO;
	}
	window->length += (size_t)xt_max(size, 0);
	memset(window->data + window->length, 0, XT_WINDOW_PADDING);
	file->is_drained = size <= 0;
	xt_progress_advance(gzoffset(file->stream) - offset_before);
	return 0;
}

void xt_trace_file_close(struct xt_trace_file *file)
{
	gzclose(file->stream);
	free(file->window.data);
	free(file->said.host);
}
