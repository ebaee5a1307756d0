#include "writer/compressor.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/grow.h"
#include "common/message.h"

enum { FASTEST_LEVEL = 1, ZLIB_HEADER = 2, ZLIB_TRAILER = 4 };

int xt_compressor_open(struct xt_compressor *compressor)
{
	void *zlib = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);

	*compressor = (struct xt_compressor){0};
	if (zlib && (compressor->crc32 = dlsym(zlib, "crc32")) &&
	    (compressor->compress = dlsym(zlib, "compress2")))
		return 0;
	xt_warn("cannot compress the trace: %s", dlerror());
	return -ELIBACC;
}

void xt_compressor_close(struct xt_compressor *compressor)
{
	free(compressor->room);
}

char *xt_compress_zlib(struct xt_compressor *compressor, const char *bytes, size_t *size)
{
	unsigned long length = *size + *size / 8 + 64;

	if (!XT_GROW(compressor->room, compressor->capacity, length + (size_t)2 * XT_COMPRESSOR_MARGIN) ||
	    compressor->compress(compressor->room + XT_COMPRESSOR_MARGIN, &length, bytes, *size,
				 FASTEST_LEVEL))
		return NULL;
	*size = length;
	return compressor->room + XT_COMPRESSOR_MARGIN;
}

/* The same deflated data as in a zlib stream, in another frame (RFC 1952). */
char *xt_compress_gzip(struct xt_compressor *compressor, const char *bytes, size_t *size)
{
	static const unsigned char header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 3};
	const uint32_t trailer[] = {(uint32_t)compressor->crc32(0, bytes, (unsigned)*size), (uint32_t)*size};
	char *stream = xt_compress_zlib(compressor, bytes, size);

	if (!stream)
		return NULL;

	char *start = memcpy(stream + ZLIB_HEADER - sizeof header, header, sizeof header);
	char *end = mempcpy(stream + *size - ZLIB_TRAILER, trailer, sizeof trailer);

	*size = (size_t)(end - start);
	return start;
}
