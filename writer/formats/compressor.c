#include "writer/formats/compressor.h"

#include <dlfcn.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#include "common/grow.h"
#include "common/library.h"
#include "common/message.h"

#define ISAL_FUNCTIONS(X) X(isal_deflate_stateless_init) X(isal_deflate_stateless) X(crc32_gzip_refl)

struct isal {
	ISAL_FUNCTIONS(XT_LIBRARY_MEMBER)
};

struct xt_compressor {
	struct isal isal;
	struct isal_zstream stream;
	uint8_t level_room[ISAL_DEF_LVL2_DEFAULT];
	char *room;
	size_t capacity;
};

static bool bind(struct isal *functions)
{
	void *library = dlopen("libisal.so.2", RTLD_NOW | RTLD_LOCAL);
	bool is_whole = library;

	ISAL_FUNCTIONS(XT_LIBRARY_BIND)
	return is_whole;
}

struct xt_compressor *xt_compressor_create(void)
{
	struct xt_compressor *compressor = calloc(1, sizeof *compressor);

	if (compressor && bind(&compressor->isal))
		return compressor;
	if (!compressor)
		xt_warn("cannot compress the trace: out of memory");
	else
		xt_warn("cannot compress the trace: %s; install ISA-L (libisal2 or isa-l), or write plain "
			".json",
			dlerror());
	free(compressor);
	return NULL;
}

void xt_compressor_free(struct xt_compressor *compressor)
{
	if (!compressor)
		return;
	free(compressor->room);
	free(compressor);
}

/* A whole zlib stream, or else blocks that end on a byte and leave their stream open. */
static char *deflate_load(struct xt_compressor *compressor, const char *bytes, size_t *size, bool is_whole)
{
	struct isal_zstream *stream = &compressor->stream;
	size_t most = *size + *size / 8 + ISAL_DEF_MAX_HDR_SIZE;

	if (!XT_GROW(compressor->room, compressor->capacity, XT_COMPRESSOR_MARGIN + most + XT_GZIP_ENDING))
		return NULL;
	compressor->isal.isal_deflate_stateless_init(stream);
	stream->level = 2;
	stream->level_buf = compressor->level_room;
	stream->level_buf_size = sizeof compressor->level_room;
	stream->gzip_flag = is_whole ? IGZIP_ZLIB : IGZIP_DEFLATE;
	stream->flush = is_whole ? NO_FLUSH : FULL_FLUSH;
	stream->end_of_stream = is_whole;
	stream->next_in = (uint8_t *)bytes;
	stream->avail_in = (uint32_t)*size;
	stream->next_out = (uint8_t *)compressor->room + XT_COMPRESSOR_MARGIN;
	stream->avail_out = (uint32_t)most;
	if (compressor->isal.isal_deflate_stateless(stream) != COMP_OK)
		return NULL;
	*size = most - stream->avail_out;
	return compressor->room + XT_COMPRESSOR_MARGIN;
}

char *xt_compress_stream(struct xt_compressor *compressor, const char *bytes, size_t *size)
{
	return deflate_load(compressor, bytes, size, true);
}

/* See RFC 1951 and 1952. */
char *xt_compress_gzip_piece(struct xt_compressor *compressor, const char *bytes, size_t *size, bool is_first,
			     struct xt_gzip_sum *sum)
{
	static const uint8_t header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 3}, empty_last_block[] = {3, 0};

	sum->crc = compressor->isal.crc32_gzip_refl(sum->crc, (const uint8_t *)bytes, *size);
	sum->size += (uint32_t)*size;

	char *piece = deflate_load(compressor, bytes, size, false);

	if (!piece)
		return NULL;
	memcpy(mempcpy(piece + *size, empty_last_block, sizeof empty_last_block), sum, sizeof *sum);
	if (!is_first)
		return piece;
	*size += sizeof header;
	return memcpy(piece - sizeof header, header, sizeof header);
}
