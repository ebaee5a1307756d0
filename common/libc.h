/* In place of what glibc 2.28 and its kernel headers lack, since many clusters have nothing newer. */
#pragma once

#include <locale.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* An older kernel refuses it. */
enum { XT_MADV_POPULATE_WRITE = 23, XT_RWF_DONTCACHE = 0x80 };

static inline pid_t xt_thread_id(void)
{
	return (pid_t)syscall(SYS_gettid);
}

/* In English whatever locale the program has set. glibc's "C" locale is static, so nothing is allocated. */
static inline const char *xt_error_text(int error)
{
	return strerror_l(error, newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
