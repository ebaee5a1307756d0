/* Compresses one buffer-load at a time, with the system's ISA-L, which takes a quarter of zlib's time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	XT_COMPRESSOR_MARGIN = 32, /* what the caller may write before a result */
	XT_GZIP_ENDING = 10,
};

/* Of the text in a gzip file so far. All zero to begin with. */
struct xt_gzip_sum {
	uint32_t crc, size;
};

/* Loads the library, so it is not for the writer thread. Returns NULL after a message. */
struct xt_compressor *xt_compressor_create(void);

/* Accepts NULL. */
void xt_compressor_free(struct xt_compressor *compressor);

/* Returns a whole zlib stream, and sets *size to its size. It is valid until the next call. NULL means that
 * memory ran out. */
char *xt_compress_stream(struct xt_compressor *compressor, const char *bytes, size_t *size);

/* The same for the next piece of a gzip file, which another compressor may have begun. Behind the piece lie
 * XT_GZIP_ENDING more bytes, which make the file whole until the next piece overwrites them. The file is thus
 * one member: of several, Perfetto 47 silently reads only the first, and later versions refuse a cut one. */
char *xt_compress_gzip_piece(struct xt_compressor *compressor, const char *bytes, size_t *size, bool is_first,
			     struct xt_gzip_sum *sum);
