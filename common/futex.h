/* Waiting on a word, which may be in memory that processes share. Neither call is a cancellation point. */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/stamp.h"

/* Returns when woken, at once if the word has another value, and at the latest after `ns`. */
static inline void xt_wait_while(_Atomic uint32_t *word, uint32_t value, int64_t ns)
{
	struct timespec limit = {ns / XT_SECOND, ns % XT_SECOND};

	syscall(SYS_futex, word, FUTEX_WAIT, value, &limit);
}

static inline void xt_wake_all(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}
