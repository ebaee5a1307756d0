#include "writer/buffer.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/libc.h"
#include "common/process_state.h"
#include "common/stamp.h"

enum { RETRY_NS = 200 * XT_MICROSECOND };

struct xt_worker xt_writer_thread XT_PROCESS_STATE;

static struct pool {
	pthread_mutex_t lock; /* a leaf, taken once for each chunk */
	uint32_t spare[XT_MAX_CHUNKS], spare_count;
	uint32_t touched; /* chunks beyond this one have no memory yet */
	atomic_uint open_buffers;
} pool XT_PROCESS_STATE;

void xt_chunk_release(uint32_t index)
{
	pthread_mutex_lock(&pool.lock);
	pool.spare[pool.spare_count++] = index;
	pthread_mutex_unlock(&pool.lock);
}

/* The most recently emptied chunk is the likeliest to be in a cache. */
static bool take_chunk(struct xt_buffer *buffer)
{
	uint32_t limit = XT_SHARED_CHUNKS + pool.open_buffers, index = 0;
	bool is_new = false;

	if (buffer->slot->holds_device_records)
		limit += XT_RESERVED_CHUNKS;
	pthread_mutex_lock(&pool.lock);
	if (pool.touched - pool.spare_count < limit) {
		is_new = !pool.spare_count;
		index = is_new ? ++pool.touched : pool.spare[--pool.spare_count];
	}
	pthread_mutex_unlock(&pool.lock);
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

static bool wait_for_chunk(struct xt_buffer *buffer)
{
	struct xt_watch watch = {0};

	while (!xt_region->is_closed && !xt_worker_is_stuck(&xt_writer_thread, &watch, XT_WRITER_PATIENCE)) {
		xt_nap(RETRY_NS);
		if (take_chunk(buffer))
			return true;
	}
	return false;
}

bool xt_buffer_renew(struct xt_buffer *buffer)
{
	if (!buffer->slot)
		return false;

	int saved_errno = errno;
	int64_t start = xt_stamp();
	bool renewed = take_chunk(buffer);

	xt_worker_nudge(&xt_writer_thread);
	if (!renewed) {
		renewed = wait_for_chunk(buffer);
		if (renewed && !buffer->slot->holds_device_records)
			xt_buffer_add_overhead(buffer, XT_WAITED_FOR_WRITER, start);
	}
	errno = saved_errno;
	return renewed;
}

void xt_buffer_add_overhead(struct xt_buffer *buffer, enum xt_overhead_cause cause, int64_t start)
{
	int64_t end = xt_stamp();
	struct xt_overhead_record *record = xt_buffer_reserve(buffer, sizeof *record);

	if (!record)
		return;
	*record = (struct xt_overhead_record){{.type = XT_RECORD_OVERHEAD, .small = cause, .start = start},
					      end};
	xt_buffer_commit(buffer, sizeof *record);
}

static struct xt_thread_slot *claim_slot(void)
{
	for (uint32_t i = 0; i < XT_MAX_THREADS; i++) {
		struct xt_thread_slot *slot = &xt_region->threads[i];
		uint32_t expected = XT_THREAD_FREE, count = xt_region->thread_count;

		if (slot->state != expected ||
		    !atomic_compare_exchange_strong(&slot->state, &expected, XT_THREAD_STARTING))
			continue;
		while (count <= i && !atomic_compare_exchange_weak(&xt_region->thread_count, &count, i + 1))
			;
		return slot;
	}
	return NULL;
}

void xt_buffer_open(struct xt_buffer *buffer, bool holds_device_records)
{
	struct xt_thread_slot *slot = claim_slot();

	*buffer = (struct xt_buffer){.slot = slot};
	if (!slot)
		return;
	pool.open_buffers++;
	slot->call.function = -1;
	slot->tid = (uint32_t)xt_thread_id();
	prctl(PR_GET_NAME, slot->name);
	slot->holds_device_records = holds_device_records;
	slot->first_chunk = 0;
	slot->is_named = false;
	slot->state = XT_THREAD_LIVE;
}

void xt_buffer_close(struct xt_buffer *buffer)
{
	if (!buffer->slot)
		return;
	pool.open_buffers--;
	buffer->slot->state = XT_THREAD_ENDED;
}
