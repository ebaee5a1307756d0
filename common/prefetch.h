/* Asks ahead of time for memory that another core has written, and that this one is about to. */
#pragma once

#include <stddef.h>

/* Never faults. */
static inline void xt_prefetch(const void *memory, size_t size)
{
#pragma GCC unroll 16
	for (size_t at = 0; at < size; at += 64)
		__builtin_prefetch((const char *)memory + at, 1);
}
