#include "common/locks.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/libc.h"

enum { LONGEST_CHAIN = 8, CONTENDED = 2, PAGE = 4096 };

/* The kernel shows a sleeping thread's system call and its arguments. 0 unless it is glibc's wait for a lock.
 */
static uintptr_t awaited_lock(pid_t tid)
{
	enum { CALL, WORD, OPERATION, VALUE, TIMEOUT, FIELDS };
	char text[160], *at = text;
	uintptr_t fields[FIELDS];

	snprintf(text, sizeof text, "/proc/self/task/%d/syscall", (int)tid);

	int fd = (int)syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;

	long length = syscall(SYS_read, fd, text, sizeof text - 1);

	syscall(SYS_close, fd);
	text[length < 0 ? 0 : length] = '\0';
	for (int i = 0; i < FIELDS; i++)
		fields[i] = strtoul(at, &at, 0);
	return fields[CALL] == SYS_futex && (uint32_t)fields[OPERATION] == FUTEX_WAIT_PRIVATE &&
			       (uint32_t)fields[VALUE] == CONTENDED && !fields[TIMEOUT]
		       ? fields[WORD]
		       : 0;
}

/* If the lock is no mutex, this is whatever lies behind it. */
__attribute__((no_sanitize("address", "thread"))) static pid_t owner_of(uintptr_t lock)
{
	return lock % PAGE + sizeof(pthread_mutex_t) <= PAGE && lock % _Alignof(pthread_mutex_t) == 0
		       ? ((const volatile pthread_mutex_t *)lock)->__data.__owner
		       : 0;
}

enum xt_holder xt_lock_holder(pid_t tid)
{
	for (int link = 0; link < LONGEST_CHAIN; link++) {
		uintptr_t lock = awaited_lock(tid);

		if (!lock)
			return XT_HELD_BY_OTHER;
		tid = owner_of(lock);
		if (tid == xt_thread_id())
			return XT_HELD_BY_CALLER;
		if (tid <= 0 || syscall(SYS_tgkill, getpid(), tid, 0))
			break;
	}
	return XT_HELD_BY_UNKNOWN;
}
