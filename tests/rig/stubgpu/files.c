/* Takes over libc's functions for files, so that the cards' nodes and the entries of sysfs.h seem to exist.
 */
#include "counters.h"
#include "sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static bool any_descriptor;

int descriptor_create(mode_t mode, const void *contents, size_t size)
{
	int fd = memfd_create("stubgpu-file", MFD_CLOEXEC);
	if (fd >= 0 && (fchmod(fd, mode) || pwrite(fd, contents, size, 0) < 0))
		gpu_fault("cannot create a file, errno", errno);
	any_descriptor = true;
	return fd;
}

static mode_t mode_of(int fd)
{
	struct stat info;
	return any_descriptor && !syscall(SYS_fstat, fd, &info) && !info.st_nlink ? info.st_mode : 0;
}

static ssize_t copy_out(const struct entry *entry, void *out, size_t room, size_t offset)
{
	if (offset >= entry->size)
		return 0;
	size_t size = entry->size - offset < room ? entry->size - offset : room;
	memcpy(out, entry->text + offset, size);
	return (ssize_t)size;
}

/* An entry's descriptor holds its path, so that each read gets the value of the moment. */
int open(const char *path, int flags, ...)
{
	struct entry entry;
	unsigned bus;
	if (sysfs_look_up(path, &entry) && entry.type == S_IFREG)
		return descriptor_create(ENTRY_MODE, path, strlen(path));
	const char *node = strncmp(path, NODES, strlen(NODES)) ? NULL : strrchr(path, '/');
	if (node && sscanf(node, "/" NODE_NAME, &bus) == 1)
		return card_open(bus - FIRST_BUS);
	va_list rest;
	va_start(rest, flags);
	mode_t mode = va_arg(rest, mode_t);
	va_end(rest);
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* Listing needs a real folder. It is named after its contents, so processes can share it. */
DIR *opendir(const char *path)
{
	struct entry entry;
	char folder[64], member[128];
	if (sysfs_look_up(path, &entry) && entry.type == S_IFDIR) {
		uint64_t hash = 0;
		for (size_t i = 0; i < entry.size; i++)
			hash = hash * 131 + entry.text[i];
		snprintf(folder, sizeof folder, "/tmp/stubgpu-%d-%016lx", getuid(), hash);
		mkdir(path = folder, 0700);
		for (char *names = entry.text; *names;) {
			snprintf(member, sizeof member, "%s/%s", folder, strsep(&names, " "));
			mkdir(member, 0700);
		}
	}
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? NULL : fdopendir(fd);
}

/* Metrics Library tells a new configuration by the inode and time of the file that holds its id. */
int stat(const char *path, struct stat *info)
{
	struct entry entry;
	if (!sysfs_look_up(path, &entry))
		return (int)syscall(SYS_newfstatat, AT_FDCWD, path, info, 0);
	*info = (struct stat){.st_mode = (entry.type == S_IFREG ? S_IFREG : S_IFDIR) | 0444,
			      .st_ino = atol(entry.text),
			      .st_mtime = 1};
	return 0;
}

int fstat(int fd, struct stat *info)
{
	int card = card_of(fd), result = (int)syscall(SYS_fstat, fd, info);
	if (!result && card >= 0)
		info->st_rdev = makedev(DRM_MAJOR, FIRST_RENDER_MINOR + card);
	return result;
}

int access(const char *path, int mode)
{
	struct entry entry;
	return sysfs_look_up(path, &entry) ? 0 : (int)syscall(SYS_access, path, mode);
}

ssize_t readlink(const char *path, char *out, size_t room)
{
	struct entry entry;
	int pid, fd;
	if (IS("/proc/%d/fd/%d", &pid, &fd) && pid == getpid() && card_of(fd) >= 0) {
		entry.size = sprintf(entry.text, "/dev/dri/renderD%d", FIRST_RENDER_MINOR + card_of(fd));
		sensors_present = true;
	} else if (!sysfs_look_up(path, &entry) || entry.type != S_IFLNK) {
		return syscall(SYS_readlink, path, out, room);
	}
	return copy_out(&entry, out, room, 0);
}

/* The crystal's count belongs to the energy that was read before it, as both do to one sample of the
 * hardware. */
ssize_t pread(int fd, void *out, size_t room, off_t offset)
{
	char path[256] = "";
	struct entry entry;
	if (mode_of(fd) != ENTRY_MODE)
		return LIBC(pread)(fd, out, room, offset);
	if (offset != CRYSTAL_AT)
		sampled_ns = host_ns();
	LIBC(pread)(fd, path, sizeof path - 1, 0);
	return sysfs_look_up(path, &entry) ? copy_out(&entry, out, room, offset) : 0;
}

ssize_t read(int fd, void *out, size_t room)
{
	struct stream *stream = stream_of(fd);
	if (stream)
		return stream_read(stream, out, room);
	mode_t mode = mode_of(fd);
	if (mode != ENTRY_MODE)
		return (mode == EVENT_GROUP_MODE ? event_group_read : LIBC(read))(fd, out, room);
	ssize_t size = pread(fd, out, room, lseek(fd, 0, SEEK_CUR));
	lseek(fd, size, SEEK_CUR);
	return size;
}
