#include "writer/region.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/hash.h"

#define ARENA_BYTES (UINT64_C(1) << 30)

struct xt_region *xt_region;

uint64_t xt_region_layout(void)
{
	const uint64_t sizes[] = {sizeof(struct xt_region), sizeof(struct xt_work_record), xt_type_count,
				  XT_FUNCTION_COUNT};

	return xt_hash(sizes, sizeof sizes, xt_hash(XT_VERSION, sizeof XT_VERSION, 0));
}

static uint64_t limit_of(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

/* Growing a file past the limit on file sizes would raise SIGXFSZ in the program. */
static int create_memory_file(uint64_t size)
{
	int fd = size <= limit_of(RLIMIT_FSIZE) ? memfd_create(XT_REGION_NAME, MFD_CLOEXEC) : -1;

	if (fd >= 0 && ftruncate(fd, (off_t)size)) {
		close(fd);
		return -1;
	}
	return fd < 0 ? -1 : xt_move_aside(fd);
}

int xt_region_create(int *fd)
{
	/* Under a limit on address space, nearly all of it is the program's. */
	uint64_t share = limit_of(RLIMIT_AS) / 32;
	uint64_t size = sizeof *xt_region + (share < ARENA_BYTES ? share : ARENA_BYTES);

	*fd = create_memory_file(size);
	int sharing = *fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	struct xt_region *region = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, *fd, 0);
	if (region == MAP_FAILED)
		return -errno;
	madvise(region, size, MADV_DONTDUMP);
	region->layout = xt_region_layout();
	region->size = size;
	region->pid = getpid();
	region->arena_used = 64;
	xt_region = region;
	return 0;
}

/* The addresses stay valid, since the fork may have come from inside a traced call. */
void xt_region_abandon(void)
{
	if (xt_region)
		(void)mmap(xt_region, xt_region->size, PROT_READ | PROT_WRITE,
			   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	xt_region = NULL;
}

xt_ref xt_region_allocate(size_t size)
{
	uint64_t padded = (size + 63) & ~(uint64_t)63;
	uint64_t start = atomic_fetch_add(&xt_region->arena_used, padded);

	return sizeof *xt_region + start + padded <= xt_region->size ? (xt_ref)start : 0;
}
