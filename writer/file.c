#include "writer/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/libc.h"

enum { STALLED_READER_MS = 5000 };

int xt_file_adopt(struct xt_file *file, int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	*file = (struct xt_file){xt_move_aside(fd), S_ISREG(status.st_mode), status.st_dev, status.st_ino,
				 path};
	return 0;
}

/* Whether the descriptor still is this file's. */
static bool is_open(const struct xt_file *file)
{
	struct stat status;

	return !fstat(file->fd, &status) && status.st_dev == file->device && status.st_ino == file->inode;
}

/* A number that is no longer ours is the program's, and is left alone. */
static int keep_open(struct xt_file *file)
{
	if (is_open(file))
		return 0;

	int fd = xt_open_private(file->path, O_WRONLY | O_NONBLOCK, 0);

	if (fd < 0)
		return fd;
	file->fd = xt_move_aside(fd);
	if (is_open(file))
		return 0;
	close(file->fd);
	file->fd = -1;
	return -ESTALE;
}

int xt_file_cut(struct xt_file *file, uint64_t size)
{
	int error = keep_open(file);

	return error || !file->is_regular || !ftruncate(file->fd, (off_t)size) ? error : -errno;
}

int xt_file_write(struct xt_file *file, uint64_t offset, const char *bytes, size_t size)
{
	int error = 0;

	for (size_t done = 0; done < size && !error;) {
		error = keep_open(file);
		if (error)
			break;

		ssize_t written =
			file->is_regular ? pwrite(file->fd, bytes + done, size - done, (off_t)(offset + done))
					 : write(file->fd, bytes + done, size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			error = poll(&(struct pollfd){file->fd, POLLOUT, 0}, 1, STALLED_READER_MS)
					? 0
					: -ETIMEDOUT;
		else if (errno != EINTR && (errno != EBADF || is_open(file)))
			error = -errno;
	}
	if (error)
		xt_file_cut(file, offset);
	return error;
}

const char *xt_file_error(int error)
{
	return error == -ETIMEDOUT ? "its reader has stalled" : xt_error_text(-error);
}

void xt_file_let_go(struct xt_file *file)
{
	if (file->inode && is_open(file))
		close(file->fd);
}
