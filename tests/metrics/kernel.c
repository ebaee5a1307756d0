/* Stands in for a kernel that will not open a stream for the simulated driver. KERNEL_REFUSAL is
 * "permission", or "busy" for a stall sampler that another process holds. KERNEL_REFUSALS limits how often
 * that is so. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/sim/kernel_stream.h"

__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, ...)
{
	static long refusals;
	const char *limit = getenv("KERNEL_REFUSALS");
	va_list rest;

	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);

	bool is_busy = !strcmp(getenv("KERNEL_REFUSAL") ?: "", "busy");

	if (fd != -1 || request != SIM_OPEN_STREAM || (is_busy && !*(uint64_t *)argument) ||
	    (limit && refusals++ >= strtol(limit, NULL, 10)))
		return (int)syscall(SYS_ioctl, fd, request, argument);
	errno = is_busy ? EBUSY : EACCES;
	return -1;
}
