#include "activity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct activity {
	_Atomic uint64_t busy_ns; /* once all that has started has ended */
	_Atomic uint64_t busy_until;
	_Atomic int64_t memory;
};

static struct activity own_tiles[SIM_MAX_DEVICES], *tiles = own_tiles;
static int shared_file = -1;

bool sim_activity_share(const char *path)
{
	int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(own_tiles));
	void *mapped = error ? MAP_FAILED
			     : mmap(NULL, sizeof(own_tiles), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

	if (mapped == MAP_FAILED) {
		sim_say("XPUTRACE_SIM_SHARED: cannot use %s: %s", path, strerror(error ?: errno));
		return false;
	}
	tiles = mapped;
	shared_file = file;
	return true;
}

void sim_activity_note_work(const struct sim_tile *tile, uint64_t start, uint64_t end)
{
	struct activity *activity = &tiles[tile->number];
	uint64_t covered = activity->busy_until;

	while (end > covered && !atomic_compare_exchange_weak(&activity->busy_until, &covered, end))
		;
	if (end > covered)
		activity->busy_ns += end - (start > covered ? start : covered);
}

uint64_t sim_activity_busy_ns(const struct sim_tile *tile, uint64_t now)
{
	uint64_t total = tiles[tile->number].busy_ns, until = tiles[tile->number].busy_until;
	uint64_t ahead = until > now ? until - now : 0;

	return total > ahead ? total - ahead : 0;
}

bool sim_activity_is_busy(const struct sim_tile *tile, uint64_t now)
{
	return tiles[tile->number].busy_until > now;
}

void sim_activity_note_memory(const struct sim_device *device, int64_t bytes)
{
	for (uint32_t i = 0; device && i < device->tile_count; i++)
		tiles[device->tiles[i]->number].memory += bytes / device->tile_count;
}

uint64_t sim_activity_memory(const struct sim_tile *tile)
{
	return (uint64_t)tiles[tile->number].memory;
}

static struct flock lock_of(const struct sim_tile *tile, short type)
{
	return (struct flock){.l_type = type, .l_start = tile->number, .l_len = 1};
}

void sim_activity_mark_streamed(const struct sim_tile *tile, bool is_streamed)
{
	struct flock lock = lock_of(tile, is_streamed ? F_WRLCK : F_UNLCK);

	if (shared_file >= 0)
		fcntl(shared_file, F_SETLK, &lock);
}

bool sim_activity_is_streamed_elsewhere(const struct sim_tile *tile)
{
	struct flock lock = lock_of(tile, F_WRLCK);

	return shared_file >= 0 && fcntl(shared_file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
