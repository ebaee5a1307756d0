#include "writer/region.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <unistd.h>

#include "common/descriptor.h"
#include "common/hash.h"
#include "common/libc.h"
#include "common/message.h"

#define ARENA_BYTES (UINT64_C(1) << 30)

enum { FIRST_REF = 64 };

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

/* Marked as removed at once, so that it goes with its last user. Others can attach it until then. */
static void *attach_new_segment(uint64_t size, int *segment)
{
	*segment = shmget(XT_REGION_KEY | getpid(), size, IPC_CREAT | IPC_EXCL | SHM_NORESERVE | 0600);

	void *start = *segment < 0 ? MAP_FAILED : shmat(*segment, NULL, 0);
	int error = errno;

	if (*segment >= 0)
		shmctl(*segment, IPC_RMID, NULL);
	if (start != MAP_FAILED)
		return start;
	*segment = -1;
	xt_warn("cannot share the tracer's memory, as a file of %llu MB (see `ulimit -f`) or as a System V "
		"segment (%s); so `xputrace status`, `pause`, `resume` and `flush` will not find this "
		"process, "
		"and its trace will not be finished after a crash",
		(unsigned long long)size / 1000000 + 1, xt_error_text(error));
	return MAP_FAILED;
}

int xt_region_create(int *fd)
{
	/* Under a limit on address space, nearly all of it is the program's. */
	uint64_t share = limit_of(RLIMIT_AS) / 32;
	uint64_t size = sizeof *xt_region + (share < ARENA_BYTES ? share : ARENA_BYTES);
	int segment = -1;

	*fd = create_memory_file(size);

	int sharing = *fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	struct xt_region *region = *fd < 0 ? attach_new_segment(size, &segment) : MAP_FAILED;

	if (region == MAP_FAILED)
		region = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, *fd, 0);
	if (region == MAP_FAILED)
		return -errno;
	madvise(region, size, MADV_DONTDUMP);
	region->layout = xt_region_layout();
	region->size = size;
	region->pid = getpid();
	region->segment = segment;
	region->arena_used = FIRST_REF;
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

/* A program may be built with LeakSanitizer, which looks for pointers only where it is told to. Told of the
 * whole arena, it would fill that with pages. */
static void declare_to_leak_checker(uint64_t start, uint64_t end)
{
	enum { STEP = 1 << 20 };
	extern void add_root(const void *start, size_t size) __asm__("__lsan_register_root_region")
		__attribute__((weak, visibility("default")));

	for (uint64_t step = start == FIRST_REF ? 0 : (start + STEP - 1) / STEP;
	     add_root && step * STEP < end; step++)
		add_root(xt_region->arena + step * STEP, STEP);
}

xt_ref xt_region_allocate(size_t size)
{
	uint64_t padded = (size + 63) & ~(uint64_t)63;
	uint64_t start = atomic_fetch_add(&xt_region->arena_used, padded);

	if (sizeof *xt_region + start + padded > xt_region->size)
		return 0;
	declare_to_leak_checker(start, start + padded);
	return (xt_ref)start;
}
