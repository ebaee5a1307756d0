/* xe's performance events, from which Sysman learns how busy the engines are. */
#include "sysfs.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HAS_XE_HEADER
enum { MAX_EVENTS = 64 };

/* A group's descriptor holds its members. */
struct event {
	uint64_t card, config;
};

static uint64_t count_of(struct event event, uint64_t ticks)
{
	uint64_t tile = event.config >> 60, percent_busy = 60 + 2 * event.card + 5 * tile;
	if ((event.config & 0xfff) == TOTAL_TICKS)
		return ticks;
	return (event.config >> 20 & 0xff) == DRM_XE_ENGINE_CLASS_COMPUTE ? ticks * percent_busy / 100 : 0;
}

ssize_t event_group_read(int fd, void *out, size_t room)
{
	struct event events[MAX_EVENTS];
	uint64_t now = host_ns(), count = (uint64_t)pread(fd, events, sizeof events, 0) / sizeof *events;
	uint64_t reply[2 + MAX_EVENTS] = {count, now}, size = (2 + count) * sizeof *reply;
	if (room < size)
		return with_errno(-ENOSPC);
	for (uint64_t i = 0; i < count; i++)
		reply[2 + i] = count_of(events[i], now / 1000 * model->clock_hz / 1000000);
	memcpy(out, reply, size);
	return (ssize_t)size;
}

/* Each event takes a descriptor, as it does in the kernel. */
static int open_event(const struct perf_event_attr *request, int leader)
{
	struct event event = {request->type - FIRST_EVENT_TYPE, request->config};
	if (leader < 0)
		return descriptor_create(EVENT_GROUP_MODE, &event, sizeof event);
	return pwrite(leader, &event, sizeof event, lseek(leader, 0, SEEK_END)) < 0
		       ? -1
		       : fcntl(leader, F_DUPFD_CLOEXEC, 3);
}

long syscall(long sysno, ...)
{
	long a[6];
	va_list rest;
	va_start(rest, sysno);
	for (int i = 0; i < 6; i++)
		a[i] = va_arg(rest, long);
	va_end(rest);
	const struct perf_event_attr *request = (void *)a[0];
	if (sysno == SYS_perf_event_open && sensors_present && request &&
	    request->type - FIRST_EVENT_TYPE < MAX_CARDS)
		return open_event(request, (int)a[3]);
	return LIBC(syscall)(sysno, a[0], a[1], a[2], a[3], a[4], a[5]);
}
#endif
