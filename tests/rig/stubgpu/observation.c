/* xe's observation interface: the counter unit's configurations, and the streams that reports are read from.
 */
#include "counters.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HAS_XE_HEADER
enum { MAX_CONFIGURATIONS = 64, UUID_LENGTH = 36, STALL_EVERY_NS = 10000 };

static struct configuration {
	char uuid[UUID_LENGTH];
	int id; /* 0 in a free slot */
} configurations[MAX_CARDS][MAX_CONFIGURATIONS];

int configuration_id(unsigned card, const char *uuid)
{
	for (int i = 0; i < MAX_CONFIGURATIONS; i++)
		if (configurations[card][i].id && !strncmp(configurations[card][i].uuid, uuid, UUID_LENGTH))
			return configurations[card][i].id;
	return 0;
}

static struct configuration *find_configuration(unsigned card, uint64_t id)
{
	for (int i = 0; i < MAX_CONFIGURATIONS; i++)
		if ((uint64_t)configurations[card][i].id == id)
			return &configurations[card][i];
	return NULL;
}

static int add_configuration(unsigned card, const struct drm_xe_oa_config *request)
{
	static int last_id;
	struct configuration *unused = find_configuration(card, 0);
	if (configuration_id(card, request->uuid))
		return -EADDRINUSE;
	if (!unused)
		return -ENOMEM;
	memcpy(unused->uuid, request->uuid, UUID_LENGTH);
	return unused->id = ++last_id;
}

static uint64_t property(uint64_t chain, uint32_t key, uint64_t fallback)
{
	for (const struct drm_xe_ext_set_property *p = (void *)chain; p; p = (void *)p->base.next_extension)
		if (p->property == key)
			return p->value;
	return fallback;
}

static bool names_configuration(unsigned card, uint64_t chain)
{
	return find_configuration(card, property(chain, DRM_XE_OA_PROPERTY_OA_METRIC_SET, 0) ?: ~0ull);
}

static int open_stream(struct stream *stream, struct stream wanted)
{
	if (stream->open)
		return -EBUSY;
	wanted.fd = memfd_create("stubgpu-stream", MFD_CLOEXEC);
	if (wanted.fd < 0)
		return -errno;
	if (ftruncate(wanted.fd, (off_t)wanted.size))
		gpu_fault("cannot size a stream's buffer, errno", errno);
	wanted.buffer = mmap(NULL, wanted.size, PROT_READ | PROT_WRITE, MAP_SHARED, wanted.fd, 0);
	wanted.next_ns = host_ns();
	wanted.timed.first = wanted.triggered.first = units[wanted.card].run_count;
	*stream = wanted;
	stream->open = true;
	return stream->fd;
}

static int open_oa(unsigned card, uint64_t chain)
{
	uint64_t ticks = 2ull << property(chain, DRM_XE_OA_PROPERTY_OA_PERIOD_EXPONENT, 31);
	struct stream oa = {.card = card,
			    .enabled = !property(chain, DRM_XE_OA_PROPERTY_OA_DISABLED, 0),
			    .size = property(chain, DRM_XE_OA_PROPERTY_OA_BUFFER_SIZE, 16 << 20),
			    .period_ns = ticks * 1000000000 / model->clock_hz,
			    .wait_reports = property(chain, DRM_XE_OA_PROPERTY_WAIT_NUM_REPORTS, 1),
			    .lose_every = setting("STUBGPU_LOSE_REPORT_EVERY", 0)};
	if (!names_configuration(card, chain) || oa.size & (oa.size - 1) || oa.size < 128 << 10 ||
	    oa.size > 128 << 20)
		return -EINVAL;
	return open_stream(&units[card].oa, oa);
}

static int open_stalls(unsigned card, uint64_t chain)
{
	struct stream stalls = {.card = card,
				.size = (uint64_t)STALL_BYTES_PER_CORE * model->subslices,
				.period_ns = STALL_EVERY_NS,
				.wait_reports = property(chain, DRM_XE_EU_STALL_PROP_WAIT_NUM_REPORTS, 1)};
	return setting("STUBGPU_STALLS_BUSY", 0) ? -EBUSY : open_stream(&units[card].stalls, stalls);
}

int observe(unsigned card, const void *argument)
{
	const struct drm_xe_observation_param *request = argument;
	if (setting("STUBGPU_PARANOID", 0))
		return -EACCES;
	if (request->observation_type == DRM_XE_OBSERVATION_TYPE_EU_STALL)
		return open_stalls(card, request->param);
	if (request->observation_op == DRM_XE_OBSERVATION_OP_STREAM_OPEN)
		return open_oa(card, request->param);
	if (request->observation_op == DRM_XE_OBSERVATION_OP_ADD_CONFIG)
		return add_configuration(card, (void *)request->param);
	struct configuration *removed = find_configuration(card, *(uint64_t *)request->param);
	if (!removed)
		return -ENOENT;
	removed->id = 0;
	return 0;
}

struct stream *stream_of(int fd)
{
	for (struct units *unit = units; unit < units + MAX_CARDS; unit++) {
		if (unit->oa.open && unit->oa.fd == fd)
			return &unit->oa;
		if (unit->stalls.open && unit->stalls.fd == fd)
			return &unit->stalls;
	}
	return NULL;
}

int stream_control(struct stream *stream, unsigned long request, void *argument)
{
	switch (request) {
	case DRM_XE_OBSERVATION_IOCTL_ENABLE:
	case DRM_XE_OBSERVATION_IOCTL_DISABLE:
		stream->enabled = request == DRM_XE_OBSERVATION_IOCTL_ENABLE;
		stream->next_ns = host_ns();
		return 0;
	case DRM_XE_OBSERVATION_IOCTL_INFO:
		((struct drm_xe_oa_stream_info *)argument)->oa_buf_size = stream->size;
		return 0;
	case DRM_XE_OBSERVATION_IOCTL_STATUS:
		((struct drm_xe_oa_stream_status *)argument)->oa_status =
			stream->overflowed ? DRM_XE_OASTATUS_BUFFER_OVERFLOW : 0;
		stream->overflowed = false;
		return 0;
	case DRM_XE_OBSERVATION_IOCTL_CONFIG:
		return names_configuration(stream->card, (uint64_t)argument) ? 0 : -EINVAL;
	default:
		return -EINVAL;
	}
}

ssize_t stream_read(struct stream *stream, void *out, size_t room)
{
	pthread_mutex_lock(&gpu_lock);
	long result = counters_read(stream, out, room);
	pthread_mutex_unlock(&gpu_lock);
	return with_errno(result);
}

int poll(struct pollfd *fds, nfds_t nfds, int timeout_ms)
{
	struct stream *stream = nfds == 1 ? stream_of(fds->fd) : NULL;
	if (!stream)
		return LIBC(poll)(fds, nfds, timeout_ms);
	for (uint64_t began = host_ns();; usleep(200)) {
		pthread_mutex_lock(&gpu_lock);
		fds->revents = counters_periods_waiting(stream) >= stream->wait_reports ? POLLIN : 0;
		pthread_mutex_unlock(&gpu_lock);
		if (fds->revents || (timeout_ms >= 0 && host_ns() - began >= timeout_ms * 1000000ull))
			return fds->revents != 0;
	}
}

int close(int fd)
{
	struct stream *stream = stream_of(fd);
	if (stream) {
		pthread_mutex_lock(&gpu_lock);
		munmap(stream->buffer, stream->size);
		stream->open = false;
		pthread_mutex_unlock(&gpu_lock);
	}
	return LIBC(close)(fd);
}

/* A first call takes the dynamic linker's lock, which the real functions never wait for. */
__attribute__((constructor)) static void find_libc_functions(void)
{
	int saved_errno = errno;

	poll(NULL, 0, 0);
	close(-1);
	errno = saved_errno;
}
#endif
