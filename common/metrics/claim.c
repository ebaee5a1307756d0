#include "common/metrics/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/descriptor.h"
#include "common/hash.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/simulated.h"

#define DEFAULT_FOLDER "/dev/shm"

enum { TILES_PER_CARD = 8, CARD_BITS = 48, EVERYONE = 0666 };

/* It is opened once and never closed, since closing any descriptor of a file lifts all the process's locks on
 * it. */
static struct {
	bool is_open;
	int fd;
	struct stat identity;
} file XT_PROCESS_STATE;

/* The program may have closed the descriptor, and got its number again. */
static bool is_still_open(void)
{
	struct stat now;

	return file.is_open && !fstat(file.fd, &now) && now.st_dev == file.identity.st_dev &&
	       now.st_ino == file.identity.st_ino;
}

static int open_file(const char *folder, const struct xt_device_info *device)
{
	char path[PATH_MAX];

	if (!folder && xt_model_is_simulated(device->properties.name))
		return -1;
	if (is_still_open())
		return file.fd;
	snprintf(path, sizeof path, "%s/xputrace-metrics.lock", folder ?: DEFAULT_FOLDER);

	int fd = xt_open_private(path, O_RDWR | O_CREAT | O_EXCL, EVERYONE);

	/* In a sticky folder, the kernel may refuse O_CREAT for another user's file. */
	if (fd >= 0)
		fchmod(fd, EVERYONE);
	else if (fd == -EEXIST)
		fd = xt_open_private(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
	if (fd < 0)
		xt_warn("cannot use %s (%s), so processes that share a tile may all try to measure it", path,
			xt_error_text(-fd));
	file.fd = fd < 0 ? -1 : xt_move_aside(fd);
	file.is_open = fd >= 0 && !fstat(file.fd, &file.identity);
	return file.fd;
}

/* Indices differ between processes, so a card goes by its address, or else by the part of its UUID that its
 * tiles share. */
static struct flock range_of(const struct xt_device_info *device)
{
	uint64_t card = *device->pci ? xt_hash(device->pci, strlen(device->pci), 0)
				     : xt_hash(device->properties.uuid.id, ZE_MAX_DEVICE_UUID_SIZE - 1, 0);

	return (struct flock){
		.l_type = F_WRLCK,
		.l_start = (off_t)(card >> (64 - CARD_BITS)) * TILES_PER_CARD +
			   (device->tile < 0 ? 0 : device->tile),
		.l_len = device->tile < 0 ? TILES_PER_CARD : 1,
	};
}

static int owner_of(int fd, struct flock range)
{
	if (fd < 0 || fcntl(fd, F_GETLK, &range) || range.l_type == F_UNLCK)
		return 0;
	return range.l_pid > 0 ? range.l_pid : -1;
}

int xt_tiles_claim(const char *folder, const struct xt_device_info *device)
{
	struct flock range = range_of(device);
	int fd = open_file(folder, device), owner = 0;

	/* The owner may end between the two calls. */
	for (int tries = 0; fd >= 0 && !owner && tries < 3 && fcntl(fd, F_SETLK, &range); tries++)
		owner = owner_of(fd, range);
	return owner;
}

int xt_tiles_find_owner(const char *folder, const struct xt_device_info *device)
{
	return owner_of(open_file(folder, device), range_of(device));
}
