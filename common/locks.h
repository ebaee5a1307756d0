/* What a thread that is ending the process needs to know of locks. It may be in a signal handler, and so hold
 * any lock of the tracer's, the driver's or libc's without ever giving it back. All is safe in a handler. */
#pragma once

#include <sys/types.h>

enum xt_holder {
	XT_HELD_BY_OTHER, /* a thread that can go on; or no lock is being waited for */
	XT_HELD_BY_CALLER,
	XT_HELD_BY_UNKNOWN, /* such as malloc's, which do not record it */
};

/* Who keeps this thread waiting, at the end of a chain of threads that wait for each other's locks. */
enum xt_holder xt_lock_holder(pid_t tid);
