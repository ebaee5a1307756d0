#include "writer/buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/inlining.h"
#include "common/libc.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/stamp.h"
#include "common/trace_format.h"

enum { RETRY_NS = 200 * XT_MICROSECOND, LONGEST_RETRY_NS = 100 * XT_MILLISECOND };

static atomic_uint open_buffers XT_PROCESS_STATE, waiting_threads XT_PROCESS_STATE;

static bool take_chunk(struct xt_buffer *buffer)
{
	bool is_new;
	uint32_t index = xt_chunk_take(open_buffers + (buffer->holds_device_records ? XT_RESERVED_CHUNKS : 0),
				       &is_new);

	if (!index)
		return false;

	struct xt_chunk *chunk = &xt_region->chunks[index];

	atomic_init(&chunk->committed, 0);
	atomic_init(&chunk->next, 0);
	chunk->consumed = 0;
	/* One system call costs less than a fault for each page. Most threads never fill their first chunk.
	 */
	if (is_new && buffer->chunk)
		madvise(xt_region->chunk_data[index], XT_CHUNK_BYTES, XT_MADV_POPULATE_WRITE);
	*(buffer->chunk ? &buffer->chunk->next : &buffer->slot->first_chunk) = index;
	buffer->chunk = chunk;
	buffer->at = buffer->start = xt_region->chunk_data[index];
	buffer->end = buffer->start + XT_CHUNK_BYTES;
	return true;
}

static bool take_slot(struct xt_buffer *buffer)
{
	for (uint32_t i = 0; i < XT_MAX_THREADS; i++) {
		struct xt_thread_slot *slot = &xt_region->threads[i];
		uint32_t expected = XT_THREAD_FREE, count = xt_region->thread_count;

		if (slot->state != expected ||
		    !atomic_compare_exchange_strong(&slot->state, &expected, XT_THREAD_STARTING))
			continue;
		while (count <= i && !atomic_compare_exchange_weak(&xt_region->thread_count, &count, i + 1))
			;
		buffer->slot = slot;
		return true;
	}
	return false;
}

static bool is_writer_gone(struct xt_watch *watch)
{
	return xt_region->is_closed || xt_worker_is_stuck(&xt_writer_thread, watch, XT_WRITER_PATIENCE);
}

/* Takes something that only the writer gives back. The more threads wait, the less often each looks, so that
 * they leave the processor to the writer. */
static bool take_or_wait(struct xt_buffer *buffer, bool (*take)(struct xt_buffer *))
{
	bool is_taken = take(buffer);
	struct xt_watch watch = {0};

	xt_worker_nudge(&xt_writer_thread);
	if (is_taken || is_writer_gone(&watch))
		return is_taken;
	buffer->held.start = xt_stamp();
	waiting_threads++;
	xt_worker_wake(&xt_writer_thread);
	xt_worker_begin_blocking();
	do {
		int64_t nap = (int64_t)RETRY_NS * (buffer->holds_device_records ? 1 : waiting_threads);

		xt_nap(nap < LONGEST_RETRY_NS ? nap : LONGEST_RETRY_NS);
		is_taken = take(buffer);
	} while (!is_taken && !is_writer_gone(&watch));
	xt_worker_end_blocking();
	waiting_threads--;
	buffer->held.end = xt_stamp();
	return is_taken;
}

/* The last slot is for device records. Those of threads that have ended come back from the writer. */
static bool attach(struct xt_buffer *buffer)
{
	uint32_t count = open_buffers;

	do {
		if (count >= XT_MAX_THREADS - (uint32_t)!buffer->holds_device_records)
			return false;
	} while (!atomic_compare_exchange_weak(&open_buffers, &count, count + 1));
	if (!take_or_wait(buffer, take_slot)) {
		open_buffers--;
		return false;
	}

	struct xt_thread_slot *slot = buffer->slot;

	slot->call.function = -1;
	slot->tid = (uint32_t)xt_thread_id();
	prctl(PR_GET_NAME, slot->name);
	slot->holds_device_records = buffer->holds_device_records;
	slot->first_chunk = 0;
	slot->is_named = false;
	slot->state = XT_THREAD_LIVE;
	return true;
}

static void put_overhead(struct xt_buffer *buffer, enum xt_overhead_cause cause, struct xt_span span)
{
	*(struct xt_overhead_record *)buffer->at = (struct xt_overhead_record){
		{.type = XT_RECORD_OVERHEAD, .small = cause, .start = span.start}, span.end};
	xt_buffer_commit(buffer, sizeof(struct xt_overhead_record));
}

XT_RARE bool xt_buffer_renew(struct xt_buffer *buffer)
{
	int saved_errno = errno;
	int64_t start = xt_stamp();
	bool renewed = (buffer->slot || attach(buffer)) && take_or_wait(buffer, take_chunk);

	if (!renewed) {
		xt_gap_extend(start);
	} else if (buffer->held.start && !buffer->holds_device_records) {
		put_overhead(buffer, XT_WAITED_FOR_WRITER, buffer->held);
		buffer->held.start = 0;
	}
	errno = saved_errno;
	return renewed;
}

void xt_buffer_add_overhead(struct xt_buffer *buffer, enum xt_overhead_cause cause, struct xt_span span)
{
	if (xt_buffer_reserve(buffer, sizeof(struct xt_overhead_record)))
		put_overhead(buffer, cause, span);
}

void xt_buffer_add_pause(struct xt_buffer *buffer, enum xt_overhead_cause cause, struct xt_span span)
{
	if (!buffer->slot && !attach(buffer))
		return;
	if (!buffer->chunk) {
		buffer->slot->tid = XT_PAUSE_TRACK;
		strcpy(buffer->slot->name, "Pauses");
	}
	xt_buffer_add_overhead(buffer, cause, span);
}

void xt_gap_extend(int64_t start)
{
	struct xt_gap *gap = &xt_region->gap;
	int64_t now = xt_stamp(), known = gap->end;

	while (known < now && !atomic_compare_exchange_weak(&gap->end, &known, now))
		;
	known = gap->start;
	while ((!known || known > start) && !atomic_compare_exchange_weak(&gap->start, &known, start))
		;
}

void xt_buffer_open(struct xt_buffer *buffer, bool holds_device_records)
{
	*buffer = (struct xt_buffer){.holds_device_records = holds_device_records};
	if (!attach(buffer) && open_buffers >= XT_MAX_THREADS - 1)
		xt_warn("more than %d threads are alive, so the calls of the others are dropped; their "
			"device "
			"work is still timed",
			XT_MAX_THREADS - 2);
}

void xt_buffer_close(struct xt_buffer *buffer)
{
	if (!buffer->slot)
		return;
	buffer->slot->state = XT_THREAD_ENDED;
	open_buffers--;
}
