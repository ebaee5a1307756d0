#include "writer/chunks.h"

#include <sys/mman.h>

#include "common/libc.h"
#include "common/process_state.h"
#include "common/stamp.h"
#include "writer/pace.h"

/* What is not yet in the file dies with the process, so the backlog is bounded in time as well as in size.
 * While the file system stalls, holding the program would save nothing, and only the size is bounded. */
enum {
	LONGEST_PASS = 35 * XT_MILLISECOND,
	LONGEST_LAG =
		80 * XT_MILLISECOND, /* over two passes, so that threads and writer can work side by side */
	STALL_FROM = 500 * XT_MILLISECOND,
	LEAST_BACKLOG = 8,
	STALLED_BACKLOG = 2048,
	PREPARED_CHUNKS = 96,
};

struct xt_worker xt_writer_thread XT_PROCESS_STATE;

static struct {
	_Atomic uint64_t top; /* of the stack of spare chunks, with a count of changes in the upper half */
	_Atomic uint32_t below[XT_MAX_CHUNKS];
	_Atomic uint32_t in_use;
	_Atomic uint32_t prepared;  /* up to this one, chunks have memory before their first use */
	_Atomic uint32_t touched;   /* chunks beyond this one have never been used */
	_Atomic uint32_t shortfall; /* of the backlog that a slow writer can bear, from XT_SHARED_CHUNKS */
	/* When the first chunk was taken since the current pass began, and before that; 0 for none. */
	_Atomic int64_t waiting_since, draining_since;
	int64_t pass_start;
	uint32_t released; /* in this pass */
} pool XT_PROCESS_STATE;

static bool replace_top(uint64_t *top, uint32_t index)
{
	return atomic_compare_exchange_weak(&pool.top, top, ((*top >> 32) + 1) << 32 | index);
}

static uint32_t allowed_backlog(int64_t now)
{
	int64_t blocked_since = xt_writer_thread.blocked_since, oldest = pool.draining_since;

	if (blocked_since && now - blocked_since > STALL_FROM)
		return STALLED_BACKLOG;
	if (!oldest)
		oldest = pool.waiting_since;
	return oldest && now - oldest > LONGEST_LAG ? LEAST_BACKLOG : XT_SHARED_CHUNKS - pool.shortfall;
}

/* The most recently emptied chunk is the likeliest to be in a cache. */
uint32_t xt_chunk_take(uint32_t extra, bool *is_new)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC);
	uint32_t limit = allowed_backlog(now) + extra, in_use = pool.in_use;

	do {
		if (in_use >= limit || in_use >= XT_MAX_CHUNKS - 1)
			return 0;
	} while (!atomic_compare_exchange_weak(&pool.in_use, &in_use, in_use + 1));
	atomic_compare_exchange_strong(&pool.waiting_since, &(int64_t){0}, now);

	uint64_t top = pool.top;

	while ((uint32_t)top && !replace_top(&top, pool.below[(uint32_t)top]))
		;

	uint32_t index = (uint32_t)top ?: ++pool.touched;

	*is_new = !(uint32_t)top && index > pool.prepared;
	return index;
}

/* In pieces, since the program cannot map anything meanwhile. */
static void populate(char *start, size_t size)
{
	for (size_t done = 0; done < size; done += XT_CHUNK_BYTES)
		madvise(start + done, XT_CHUNK_BYTES, XT_MADV_POPULATE_WRITE);
}

void xt_chunks_prepare(void)
{
	if (pool.prepared)
		return;
	populate(xt_region->chunk_data[1], (size_t)PREPARED_CHUNKS * XT_CHUNK_BYTES);
	populate(xt_region->text, XT_LEAST_BATCH);
	pool.prepared = PREPARED_CHUNKS;
}

void xt_chunk_release(uint32_t index)
{
	uint64_t top = pool.top;

	do
		pool.below[index] = (uint32_t)top;
	while (!replace_top(&top, index));
	pool.in_use--;
	pool.released++;
}

void xt_chunks_begin_pass(void)
{
	pool.pass_start = xt_clock_read(CLOCK_MONOTONIC);
	pool.released = 0;
	pool.draining_since = pool.waiting_since;
	pool.waiting_since = 0;
}

/* A long pass shows how much the writer manages in the time allowed. After a short one it may try more. */
void xt_chunks_end_pass(void)
{
	int64_t took = xt_clock_read(CLOCK_MONOTONIC) - pool.pass_start;
	int64_t backlog = XT_SHARED_CHUNKS - pool.shortfall;

	if (took <= LONGEST_PASS)
		backlog += pool.released + 1;
	else if (pool.released > LEAST_BACKLOG)
		backlog = LEAST_BACKLOG + (int64_t)pool.released * LONGEST_PASS / took;
	pool.shortfall = backlog < XT_SHARED_CHUNKS ? (uint32_t)(XT_SHARED_CHUNKS - backlog) : 0;
	pool.draining_since = 0;
}
