/* The device nodes and ioctls that the user-space driver expects from xe. */
#include "counters.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef HAS_XE_HEADER

#define ARENA_BYTES ((uint64_t)setting("STUBGPU_ARENA_GB", 4096) << 30)
enum { MAX_FILES = 64, MAX_VMS = 16, MAX_QUEUES = 4096 };

static const struct model models[] = {
	{"bmg", 0xe20b, 0, 20, 1, 0, 1, 5, 20, 1, 2, 48, 64, 8, 19200000},
	{"pvc", 0x0bd5, 0x2f, 12, 60, 7, 2, 8, 64, 1, 9, 57, 36, 4, 12500000},
};

struct buffer {
	uint64_t offset, size;
	pid_t exporter; /* set once shared; its memory is then never released */
};

/* All cards' memory is one sparse file. A device node is a duplicate of its
 * descriptor, so the driver's own mmap works. */
static struct {
	int fd;
	pid_t owner;
	char *memory;
	uint64_t used;
} arena;

static struct file {
	int fd;
	unsigned card, vm_count, queue_count, buffer_count;
	struct buffer *buffers;
	struct vm vms[MAX_VMS];
	struct queue *queues[MAX_QUEUES];
} * files[MAX_FILES];

const struct model *model = &models[0];
pthread_mutex_t gpu_lock = PTHREAD_MUTEX_INITIALIZER;

long setting(const char *name, long fallback)
{
	const char *text = getenv(name);
	return text ? atol(text) : fallback;
}

void gpu_fault(const char *what, uint64_t value)
{
	fprintf(stderr, "stubgpu: %s 0x%lx\n", what, value);
	abort();
}

unsigned card_count(void)
{
	long count = setting("STUBGPU_CARDS", 1);
	return count < MAX_CARDS ? count : MAX_CARDS;
}

static ino_t inode_of(int fd)
{
	struct stat info;
	return syscall(SYS_fstat, fd, &info) ? 0 : info.st_ino;
}

static struct file *file_of(int fd)
{
	for (int i = 0; i < MAX_FILES && files[i]; i++)
		if (files[i]->fd == fd)
			return files[i];
	return NULL;
}

int card_of(int fd)
{
	const struct file *file = file_of(fd);
	return file && inode_of(fd) == inode_of(arena.fd) ? (int)file->card : -1;
}

static void create_arena(void)
{
	arena.fd = memfd_create("stubgpu", MFD_CLOEXEC);
	arena.owner = getpid();
	arena.used = 1 << 21;
	if (ftruncate(arena.fd, ARENA_BYTES))
		gpu_fault("cannot size device memory, errno", errno);
	arena.memory =
		mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, arena.fd, 0);
	if (arena.memory == MAP_FAILED)
		gpu_fault("cannot map device memory, errno", errno);
	madvise(arena.memory, ARENA_BYTES, MADV_DONTDUMP);
}

int card_open(unsigned card)
{
	const char *name = getenv("STUBGPU_MODEL");
	model = name && !strcmp(name, "pvc") ? &models[1] : &models[0];
	pthread_mutex_lock(&gpu_lock);
	if (arena.owner != getpid())
		create_arena();
	int fd = fcntl(arena.fd, F_DUPFD_CLOEXEC, 3), slot = 0;
	while (slot < MAX_FILES - 1 && files[slot] && files[slot]->fd != fd)
		slot++;
	/* Sysman opens the node anew for each query, so a file that never had a vm is used again. */
	if (!files[slot] || files[slot]->vm_count)
		files[slot] = calloc(1, sizeof *files[slot]);
	files[slot]->fd = fd;
	files[slot]->card = card;
	pthread_mutex_unlock(&gpu_lock);
	return fd;
}

static int bind(struct file *file, const struct drm_xe_vm_bind *request)
{
	struct vm *vm = &file->vms[request->vm_id % MAX_VMS];
	const struct drm_xe_vm_bind_op *ops =
		request->num_binds > 1 ? (void *)request->vector_of_binds : &request->bind;
	for (const struct drm_xe_vm_bind_op *op = ops; op < ops + request->num_binds; op++) {
		if (op->op == DRM_XE_VM_BIND_OP_UNMAP)
			vm_unmap(vm, op->addr, op->range);
		else if (op->op == DRM_XE_VM_BIND_OP_MAP_USERPTR)
			vm_map(vm, op->addr, op->range, (char *)op->userptr);
		else if (op->op == DRM_XE_VM_BIND_OP_MAP)
			vm_map(vm, op->addr, op->range,
			       op->obj ? arena.memory + file->buffers[op->obj].offset + op->obj_offset
				       : NULL);
	}
	const struct drm_xe_sync *syncs = (void *)request->syncs;
	for (uint32_t i = 0; i < request->num_syncs; i++)
		if (syncs[i].type == DRM_XE_SYNC_TYPE_USER_FENCE)
			*(volatile uint64_t *)syncs[i].addr = syncs[i].timeline_value;
	return 0;
}

static int wait_fence(const struct drm_xe_wait_user_fence *request)
{
	for (uint64_t began = host_ns();;) {
		uint64_t have = *(volatile uint64_t *)request->addr & request->mask;
		uint64_t want = request->value & request->mask;
		const bool met[] = {have == want, have != want, have > want,
				    have >= want, have < want,  have <= want};
		if (met[request->op])
			return 0;
		if (request->timeout >= 0 && host_ns() - began >= (uint64_t)request->timeout)
			return ETIME;
		nanosleep(&(struct timespec){0, 10000}, NULL);
	}
}

static uint32_t add_buffer(struct file *file, struct buffer buffer)
{
	uint32_t handle = ++file->buffer_count;
	file->buffers = realloc(file->buffers, (handle + 1) * sizeof *file->buffers);
	file->buffers[handle] = buffer;
	return handle;
}

/* The exported descriptor has the buffer's size and holds its description. */
static int export_buffer(struct file *file, struct drm_prime_handle *prime)
{
	struct buffer *buffer = &file->buffers[prime->handle];
	buffer->exporter = getpid();
	prime->fd = memfd_create("stubgpu-buffer", MFD_CLOEXEC);
	if (ftruncate(prime->fd, (off_t)buffer->size) || pwrite(prime->fd, buffer, sizeof *buffer, 0) < 0)
		return errno;
	return 0;
}

static int import_buffer(struct file *file, struct drm_prime_handle *prime)
{
	struct buffer buffer;
	if (pread(prime->fd, &buffer, sizeof buffer, 0) != sizeof buffer || buffer.exporter != getpid())
		return EINVAL;
	prime->handle = add_buffer(file, buffer);
	return 0;
}

static int dispatch(struct file *file, unsigned long request, void *argument)
{
	switch (request) {
	case DRM_IOCTL_VERSION: {
		struct drm_version *version = argument;
		if (version->name && version->name_len >= 2)
			memcpy(version->name, "xe", version->name_len > 2 ? 3 : 2);
		version->name_len = 2;
		version->date_len = version->desc_len = 1;
		return 0;
	}
	case DRM_IOCTL_XE_DEVICE_QUERY:
		return device_query(file->card, argument);
	case DRM_IOCTL_XE_VM_BIND:
		return bind(file, argument);
	case DRM_IOCTL_XE_VM_CREATE:
		((struct drm_xe_vm_create *)argument)->vm_id = ++file->vm_count;
		return file->vm_count < MAX_VMS ? 0 : ENOMEM;
	case DRM_IOCTL_XE_GEM_CREATE: {
		struct drm_xe_gem_create *create = argument;
		if (create->size > ARENA_BYTES - arena.used)
			return ENOMEM;
		create->handle = add_buffer(file, (struct buffer){arena.used, create->size, 0});
		arena.used += (create->size + 65535) & ~65535ull;
		return 0;
	}
	case DRM_IOCTL_GEM_CLOSE: {
		uint32_t handle = ((struct drm_gem_close *)argument)->handle;
		if (handle && handle <= file->buffer_count && !file->buffers[handle].exporter)
			fallocate(arena.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  (off_t)file->buffers[handle].offset, (off_t)file->buffers[handle].size);
		return 0;
	}
	case DRM_IOCTL_PRIME_HANDLE_TO_FD:
		return export_buffer(file, argument);
	case DRM_IOCTL_PRIME_FD_TO_HANDLE:
		return import_buffer(file, argument);
	case DRM_IOCTL_XE_GEM_MMAP_OFFSET: {
		struct drm_xe_gem_mmap_offset *map = argument;
		map->offset = map->handle ? file->buffers[map->handle].offset : 0;
		return 0;
	}
	case DRM_IOCTL_XE_EXEC_QUEUE_CREATE: {
		struct drm_xe_exec_queue_create *create = argument;
		const struct drm_xe_engine_class_instance *engine = (void *)create->instances;
		if (file->queue_count + 1 == MAX_QUEUES)
			return ENOMEM;
		create->exec_queue_id = ++file->queue_count;
		file->queues[create->exec_queue_id] =
			queue_create(file->card, engine->gt_id, &file->vms[create->vm_id % MAX_VMS]);
		return 0;
	}
	case DRM_IOCTL_XE_EXEC_QUEUE_DESTROY:
		queue_cancel(file->queues[((struct drm_xe_exec_queue_destroy *)argument)->exec_queue_id]);
		return 0;
	case DRM_IOCTL_XE_EXEC: {
		const struct drm_xe_exec *exec = argument;
		const struct drm_xe_sync *sync =
			exec->num_syncs ? (void *)exec->syncs : &(struct drm_xe_sync){0};
		queue_submit(file->queues[exec->exec_queue_id], exec->address, sync->addr,
			     sync->timeline_value);
		return 0;
	}
	case DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY:
		((struct drm_xe_exec_queue_get_property *)argument)->value = 0;
		return 0;
	case DRM_IOCTL_XE_VM_DESTROY:
	case DRM_IOCTL_XE_MADVISE:
	case DRM_IOCTL_XE_EXEC_QUEUE_SET_PROPERTY:
		return 0;
	default:
		return EINVAL;
	}
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list rest;
	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);
	request &= 0xffffffff;
	struct file *file = _IOC_TYPE(request) == DRM_IOCTL_BASE ? file_of(fd) : NULL;
	struct stream *stream = stream_of(fd);
	if (!file && !stream)
		return (int)syscall(SYS_ioctl, fd, request, argument);
	if (request == DRM_IOCTL_XE_WAIT_USER_FENCE)
		return (int)with_errno(-wait_fence(argument));
	int result;
	pthread_mutex_lock(&gpu_lock);
	if (stream)
		result = stream_control(stream, request, argument);
	else if (request == DRM_IOCTL_XE_OBSERVATION)
		result = observe(file->card, argument);
	else
		result = -dispatch(file, request, argument);
	pthread_mutex_unlock(&gpu_lock);
	return (int)with_errno(result);
}
#endif
