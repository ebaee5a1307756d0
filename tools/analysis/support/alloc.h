/* Memory for the analysis commands, which have nothing to fall back on: without it they say so and exit. */
#pragma once

#include <stddef.h>

#include "common/grow.h"

_Noreturn void xt_out_of_memory(void);

/* Passes on the result of an allocation that succeeded. */
static inline void *xt_must(void *allocated)
{
	if (!allocated)
		xt_out_of_memory();
	return allocated;
}

#define XT_RESERVE(items, capacity, needed) (XT_GROW(items, capacity, needed) ? (void)0 : xt_out_of_memory())

/* A formatted string, which the caller frees. */
char *xt_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* All zero is an empty buffer. */
struct xt_bytes {
	char *data;
	size_t length, capacity;
};

/* The end of the data, with room for this many more bytes after it. */
static inline char *xt_bytes_room(struct xt_bytes *bytes, size_t size)
{
	XT_RESERVE(bytes->data, bytes->capacity, bytes->length + size + 1);
	return bytes->data + bytes->length;
}

static inline void xt_bytes_add(struct xt_bytes *bytes, const void *data, size_t size)
{
	memcpy(xt_bytes_room(bytes, size), data, size);
	bytes->length += size;
}
