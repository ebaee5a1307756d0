/* Asks the kernel for a stream of counters or stall samples as Intel's driver does, which repeats the call
 * for as long as the stream is busy. There is no device file, so only a test's stand-in for ioctl ever
 * refuses. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>

/* The request is xe's. Its argument here says only which stream is meant. */
enum { SIM_OPEN_STREAM = 0x4020644b };

static inline bool sim_kernel_opens_stream(bool is_for_stalls)
{
	uint64_t argument[4] = {is_for_stalls};

	while (ioctl(-1, SIM_OPEN_STREAM, argument) && errno == EBUSY)
		;
	return errno == EBADF;
}
