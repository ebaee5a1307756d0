/* Streams the events of a Chrome trace: in array or object form, plain or gzipped, in any layout, whole or
 * cut off. */
#pragma once

#include <zlib.h>

#include "tools/analysis/event.h"

enum { XT_READ_SIZE = 256 << 10, XT_EVENT_SIZE_LIMIT = 16 << 20 };

struct xt_reader {
	const char *path;
	struct xt_read_event event; /* the current one */
	json_t *properties;         /* the object form's other members, as far as they have been read */
	uint64_t event_count;
	uint64_t out_of_range_count; /* events that were left out for a negative time */
	bool is_cut;                 /* the file ended before the trace did */

	gzFile file;
	struct xt_bytes window;
	size_t position;
	uint64_t window_offset;
	struct xt_scanner scanner;
	int place;
	bool is_wrapped, has_event_list, is_drained;
};

/* "-" is the standard input. Returns 0, or a negative errno after saying why. */
int xt_reader_open(struct xt_reader *reader, const char *path);

/* Returns 1 with the next event, 0 at the end, or a negative errno after naming the place and the cause. */
int xt_reader_next(struct xt_reader *reader);

/* Warns of what was cut off or left out. For when the end has been reached. */
void xt_reader_warn(const struct xt_reader *reader);

/* Bytes of text so far, after decompression. */
static inline uint64_t xt_reader_bytes(const struct xt_reader *reader)
{
	return reader->window_offset + reader->position;
}

void xt_reader_close(struct xt_reader *reader);
