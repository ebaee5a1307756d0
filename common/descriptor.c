#undef _FILE_OFFSET_BITS /* sysfs is opened as the driver opens it, which is what the rig stands in for */
#include "common/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int xt_open_private(const char *path, int flags, mode_t mode)
{
	int opened = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);

	if (opened < 0)
		return -errno;
	if (opened > STDERR_FILENO)
		return opened;

	int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (moved < 0)
		moved = -errno;
	close(opened);
	return moved;
}

bool xt_read_file_start(const char *path, char *text, size_t size)
{
	int fd = xt_open_private(path, O_RDONLY, 0);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	text[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
	return length > 0;
}

/* Still within the 64 that a process starts with: growing the table stalls a process that has threads. */
int xt_move_aside(int fd)
{
	enum { FIRST_ASIDE = 56 };
	int moved = fd < FIRST_ASIDE ? fcntl(fd, F_DUPFD_CLOEXEC, FIRST_ASIDE) : -1;

	if (moved < 0)
		return fd;
	close(fd);
	return moved;
}
