/* A trace file as every format's reader sees it: a window of its bytes, unpacked if they are gzipped. */
#pragma once

#include <zlib.h>

#include "tools/analysis/read/event.h"

enum { XT_READ_SIZE = 256 << 10, XT_WINDOW_PADDING = 64, XT_EVENT_SIZE_LIMIT = 16 << 20 };

struct xt_trace_file {
	const char *path;
	gzFile stream;
	struct xt_bytes window; /* followed by XT_WINDOW_PADDING zero bytes */
	size_t position;        /* of the first byte in it that is not used up */
	uint64_t window_offset;
	bool is_drained;

	/* The format's reader sets these: */
	uint64_t event_count;
	bool is_cut;           /* the file ended before the trace did */
	bool needs_its_ending; /* Perfetto refuses it if it is cut */
	/* What a trace without a header says of itself beside its events, as far as it has been read. */
	struct {
		int64_t base_ns, rank, world_size; /* -1 if unknown */
		char *host;
	} said;
};

/* One format that can be read. reader.c lists them. */
struct xt_input_format {
	bool (*recognises)(const struct xt_bytes *beginning);
	size_t state_size; /* the state is zero to begin with */
	/* Returns 1 with an event, 0 at the end, or a negative errno after naming the place and the cause. An
	 * event's times are below XT_VALUE_LIMIT, and the caller leaves it out if one is negative. */
	int (*next)(void *state, struct xt_trace_file *file, struct xt_read_event *read);
	void (*release)(void *state);
};

/* "-" is the standard input. Fills the window. This and the next return 0, or a negative errno after saying
 * why. */
int xt_trace_file_open(struct xt_trace_file *file, const char *path);

/* Drops the bytes that are used up, and reads at least as many as are left. */
int xt_trace_file_refill(struct xt_trace_file *file);

/* Bytes used up so far, after decompression. */
static inline uint64_t xt_trace_file_offset(const struct xt_trace_file *file)
{
	return file->window_offset + file->position;
}

void xt_trace_file_close(struct xt_trace_file *file);
