/* Compresses one buffer-load at a time, with the system's zlib. */
#pragma once

#include <stddef.h>

/* What the caller may write before and behind a result. */
enum { XT_COMPRESSOR_MARGIN = 32 };

struct xt_compressor {
	char *room;
	size_t capacity;
	int (*compress)(char *to, unsigned long *to_size, const char *from, unsigned long size, int level);
	unsigned long (*crc32)(unsigned long crc, const char *bytes, unsigned size);
};

/* Loads zlib, so it is not for the writer thread. Returns 0, or a negative errno after a message. */
int xt_compressor_open(struct xt_compressor *compressor);

void xt_compressor_close(struct xt_compressor *compressor);

/* These return a zlib stream or a whole gzip member, and set *size to its size. It is valid until the next
 * call. NULL means that memory ran out. */
char *xt_compress_zlib(struct xt_compressor *compressor, const char *bytes, size_t *size);
char *xt_compress_gzip(struct xt_compressor *compressor, const char *bytes, size_t *size);
