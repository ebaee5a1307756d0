#include "writer/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/libc.h"
#include "common/output_path.h"
#include "common/text.h"
#include "common/worker.h"

enum { STALLED_READER_MS = XT_STALL_PATIENCE / 1000000 + 5000, LINK_SIZE = 48, WORTH_ALLOCATING = 256 << 10 };

int xt_file_adopt(struct xt_file *file, int fd, const char *path)
{
	struct stat status;
	struct statfs system;

	if (fstat(fd, &status))
		return -errno;

	bool is_ext4 = !fstatfs(fd, &system) && system.f_type == EXT4_SUPER_MAGIC;

	*file = (struct xt_file){.fd = xt_move_aside(fd),
				 .is_regular = S_ISREG(status.st_mode),
				 .is_on_ext4 = is_ext4,
				 .device = status.st_dev,
				 .inode = status.st_ino,
				 .path = path};
	return 0;
}

/* Its size, or -1 if the descriptor is no longer this file's. */
static int64_t size_of(const struct xt_file *file)
{
	struct stat status;

	return !fstat(file->fd, &status) && status.st_dev == file->device && status.st_ino == file->inode
		       ? status.st_size
		       : -1;
}

static bool is_open(const struct xt_file *file)
{
	return size_of(file) >= 0;
}

/* A number that is no longer ours is the program's, and is left alone. */
static int open_again(struct xt_file *file)
{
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

/* `written` is the size that the file should have at least. */
static int keep_open(struct xt_file *file, uint64_t written)
{
	int64_t size = size_of(file);
	int error = size < 0 ? open_again(file) : 0;

	if (!error && file->is_regular && (uint64_t)(size < 0 ? size_of(file) : size) < written)
		file->was_emptied = true;
	return error;
}

int xt_file_cut(struct xt_file *file, uint64_t size)
{
	xt_worker_begin_blocking();

	int error = keep_open(file, size);

	if (!error && file->is_regular && ftruncate(file->fd, (off_t)size))
		error = -errno;
	xt_worker_end_blocking();
	return error;
}

static ssize_t write_once(struct xt_file *file, off_t offset, const char *bytes, size_t size,
			  bool is_uncached)
{
	if (!file->is_regular)
		return write(file->fd, bytes, size);
	/* Or ext4 would reserve the blocks one by one, which is a third of a write's cost. */
	if (file->is_on_ext4 && size >= WORTH_ALLOCATING)
		(void)fallocate(file->fd, FALLOC_FL_KEEP_SIZE, offset, (off_t)size);

	/* Linux before 6.14 refuses it, and so do many file systems. */
	ssize_t written = is_uncached ? pwritev2(file->fd, &(struct iovec){(void *)bytes, size}, 1, offset,
						 XT_RWF_DONTCACHE)
				      : -1;

	return written < 0 ? pwrite(file->fd, bytes, size, offset) : written;
}

int xt_file_write(struct xt_file *file, uint64_t offset, const char *bytes, size_t size, bool is_uncached)
{
	int error = 0;

	for (size_t done = 0; done < size && !error;) {
		xt_worker_begin_blocking();
		error = keep_open(file, offset + done);
		if (error)
			break;

		ssize_t written =
			write_once(file, (off_t)(offset + done), bytes + done, size - done, is_uncached);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			error = poll(&(struct pollfd){file->fd, POLLOUT, 0}, 1, STALLED_READER_MS)
					? 0
					: -ETIMEDOUT;
		else if (errno != EINTR && (errno != EBADF || is_open(file)))
			error = -errno;
		xt_worker_end_blocking();
	}
	if (error)
		xt_file_cut(file, offset);
	return error;
}

bool xt_file_is_at_path(const struct xt_file *file)
{
	struct stat status;

	xt_worker_begin_blocking();

	/* A program that has given up its privileges may be unable to look. */
	bool is_there = stat(file->path, &status)
				? errno != ENOENT && errno != ENOTDIR && errno != ESTALE
				: status.st_dev == file->device && status.st_ino == file->inode;

	xt_worker_end_blocking();
	return is_there;
}

/* The main thread, and /proc/self/fd with it, may be gone. */
static const char *link_to(const struct xt_file *file, char link[LINK_SIZE])
{
	snprintf(link, LINK_SIZE, "/proc/thread-self/fd/%d", file->fd);
	return link;
}

/* NFS gives a removed file a hidden name for as long as it is open. */
bool xt_file_find_new_name(const struct xt_file *file, char path[PATH_MAX])
{
	struct stat status;
	ssize_t length = is_open(file) && !fstat(file->fd, &status) && status.st_nlink
				 ? readlink(link_to(file, (char[LINK_SIZE]){""}), path, PATH_MAX - 1)
				 : -1;

	if (length < 0)
		return false;
	path[length] = '\0';
	return !xt_starts_with(basename(path), ".nfs") && !access(path, F_OK);
}

static int copy(int from, struct xt_file *to, uint64_t size)
{
	char bytes[64 << 10];

	for (uint64_t done = 0; done < size;) {
		ssize_t count = pread(from, bytes, size - done < sizeof bytes ? size - done : sizeof bytes,
				      (off_t)done);
		int error = count > 0 ? xt_file_write(to, done, bytes, (size_t)count, false) : -EIO;

		if (error)
			return error;
		done += (uint64_t)count;
	}
	return 0;
}

static int create_again(const struct xt_file *file, struct xt_file *created, char path[PATH_MAX])
{
	char template[2 * PATH_MAX], *out = template, *chosen;

	for (const char *at = file->path; (*out++ = *at); at++)
		if (*at == '%')
			*out++ = '%';

	int fd = xt_output_create(template, NULL, "", &chosen);

	snprintf(path, PATH_MAX, "%s", chosen ? chosen : "");
	free(chosen);
	return fd < 0 ? fd : xt_file_adopt(created, fd, path);
}

int xt_file_restore(struct xt_file *file, uint64_t size, char path[PATH_MAX])
{
	int old =
		is_open(file) ? xt_open_private(link_to(file, (char[LINK_SIZE]){""}), O_RDONLY, 0) : -ENOENT;
	struct xt_file restored = {0};

	if (old < 0)
		return old;

	int error = create_again(file, &restored, path) ?: copy(old, &restored, size);

	close(old);
	xt_file_let_go(error ? &restored : file);
	restored.path = file->path;
	if (!error)
		*file = restored;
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
