/* A thread's buffer: a chain of chunks that the thread fills and the writer empties. */
#pragma once

#include "common/inlining.h"
#include "writer/chunks.h"

/* With XT_STALL_PATIENCE, longer than the writer waits for a stalled reader, so that it gives up first. */
#define XT_WRITER_PATIENCE (INT64_C(6) * 1000 * 1000 * 1000)

/* For a thread that may itself be waiting for the writer. */
#define XT_FEEDER_PATIENCE (XT_WRITER_PATIENCE + XT_SECOND)

struct xt_buffer {
	char *at, *end; /* the room in the current chunk */
	char *start;
	struct xt_chunk *chunk;
	struct xt_thread_slot *slot; /* NULL while there is none to be had: records are then dropped */
	bool holds_device_records;
	struct xt_span held; /* a wait for the writer that is not recorded yet, if `start` is not 0 */
};

/* For the calling thread. Device records are written only after the calls that were recorded before them. */
void xt_buffer_open(struct xt_buffer *buffer, bool holds_device_records);

/* The writer still gets all that was committed. */
void xt_buffer_close(struct xt_buffer *buffer);

/* Moves on to an empty chunk. If the writer is behind, waits for it and records the wait. Returns false, and
 * extends the gap, if the writer is stuck or has stopped or there are too many threads. Preserves errno. */
bool xt_buffer_renew(struct xt_buffer *buffer);

/* Room for a record, or NULL if it must be dropped. It must fit into a chunk beside an xt_overhead_record. */
static inline void *xt_buffer_reserve(struct xt_buffer *buffer, size_t size)
{
	return XT_USUALLY((size_t)(buffer->end - buffer->at) >= size) || xt_buffer_renew(buffer) ? buffer->at
												 : NULL;
}

/* Hands over the record at buffer->at. */
static inline void xt_buffer_commit(struct xt_buffer *buffer, size_t size)
{
	((struct xt_record *)buffer->at)->words = (uint16_t)(size / 8);
	buffer->at += size;
	atomic_store_explicit(&buffer->chunk->committed, (uint32_t)(buffer->at - buffer->start),
			      memory_order_release);
}

/* For a record that is a header alone. */
static inline void xt_buffer_add_header(struct xt_buffer *buffer, struct xt_record header)
{
	struct xt_record *record = xt_buffer_reserve(buffer, sizeof *record);

	if (!record)
		return;
	*record = header;
	xt_buffer_commit(buffer, sizeof *record);
}

static inline void xt_buffer_count_launched(const struct xt_buffer *buffer, uint32_t count)
{
	struct xt_thread_slot *slot = buffer->slot;

	if (slot)
		atomic_store_explicit(&slot->launched, slot->launched + count, memory_order_relaxed);
	else
		xt_region->launched_elsewhere += count;
}

/* Records that the tracer has held this thread. */
void xt_buffer_add_overhead(struct xt_buffer *buffer, enum xt_overhead_cause cause, struct xt_span span);

/* Records a pause in a buffer that holds nothing else, begins as all zero, and gets a track of its own. */
void xt_buffer_add_pause(struct xt_buffer *buffer, enum xt_overhead_cause cause, struct xt_span span);

/* Has the timeline marked as incomplete from this stamp until now. */
void xt_gap_extend(int64_t start);
