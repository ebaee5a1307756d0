#include "writer/formats/compressor.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/grow.h"
#include "common/library.h"
#include "common/message.h"

#define ZLIB_FUNCTIONS(X) X(deflateInit2_) X(deflate) X(deflateReset) X(deflateEnd) X(crc32)

enum { USUAL_MEMORY_LEVEL = 8 };

struct zlib {
	ZLIB_FUNCTIONS(XT_LIBRARY_MEMBER)
};

struct xt_compressor {
	struct zlib zlib;
	z_stream stream;
	char *room;
	size_t capacity;
};

static bool bind(struct zlib *functions)
{
	void *library = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
	bool is_whole = library;

	ZLIB_FUNCTIONS(XT_LIBRARY_BIND)
	return is_whole;
}

struct xt_compressor *xt_compressor_create(enum xt_framing framing)
{
	struct xt_compressor *compressor = calloc(1, sizeof *compressor);
	bool is_bound = compressor && bind(&compressor->zlib);

	if (is_bound && compressor->zlib.deflateInit2_(&compressor->stream, Z_BEST_SPEED, Z_DEFLATED,
						       framing == XT_GZIP_FILE ? -MAX_WBITS : MAX_WBITS,
						       USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
						       sizeof(z_stream)) == Z_OK)
		return compressor;
	xt_warn("cannot compress the trace: %s", compressor && !is_bound ? dlerror() : "out of memory");
	free(compressor);
	return NULL;
}

void xt_compressor_free(struct xt_compressor *compressor)
{
	if (!compressor)
		return;
	compressor->zlib.deflateEnd(&compressor->stream);
	free(compressor->room);
	free(compressor);
}

static char *deflate_load(struct xt_compressor *compressor, const char *bytes, size_t *size, int flush)
{
	z_stream *stream = &compressor->stream;
	size_t most = *size + *size / 8 + 64;

	if (!XT_GROW(compressor->room, compressor->capacity, XT_COMPRESSOR_MARGIN + most + XT_GZIP_ENDING))
		return NULL;
	compressor->zlib.deflateReset(stream);
	stream->next_in = (Bytef *)bytes;
	stream->avail_in = (uInt)*size;
	stream->next_out = (Bytef *)compressor->room + XT_COMPRESSOR_MARGIN;
	stream->avail_out = (uInt)most;
	if (compressor->zlib.deflate(stream, flush) < 0)
		return NULL;
	*size = most - stream->avail_out;
	return compressor->room + XT_COMPRESSOR_MARGIN;
}

char *xt_compress_stream(struct xt_compressor *compressor, const char *bytes, size_t *size)
{
	return deflate_load(compressor, bytes, size, Z_FINISH);
}

/* See RFC 1951 and 1952. */
char *xt_compress_gzip_piece(struct xt_compressor *compressor, const char *bytes, size_t *size, bool is_first,
			     struct xt_gzip_sum *sum)
{
	static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 4, 3},
			     empty_last_block[] = {3, 0};

	sum->crc = (uint32_t)compressor->zlib.crc32(sum->crc, (const Bytef *)bytes, (uInt)*size);
	sum->size += (uint32_t)*size;

	char *piece = deflate_load(compressor, bytes, size, Z_SYNC_FLUSH);

	if (!piece)
		return NULL;
	memcpy(mempcpy(piece + *size, empty_last_block, sizeof empty_last_block), sum, sizeof *sum);
	if (!is_first)
		return piece;
	*size += sizeof header;
	return memcpy(piece - sizeof header, header, sizeof header);
}
