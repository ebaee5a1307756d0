/* The region: one sparse mapping that holds all that is not yet in the trace file. It is backed by a memory
 * file, so the xputrace command can look into it while the program hangs, and can finish the trace after it
 * has died. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <time.h>

#include "common/clock_map.h"
#include "writer/fold.h"
#include "writer/formats/compressor.h"
#include "writer/metric_record.h"

#define XT_REGION_NAME "xputrace-region"

/* Where a limit on file sizes rules out the memory file, the region is a System V segment. Its key, which
 * /proc/PID/maps shows, is this one with the process id in the low bits. */
enum { XT_REGION_KEY = 0x78400000, XT_REGION_KEY_PID_BITS = 22 };

enum {
	XT_MAX_THREADS = 4096,
	XT_CHUNK_BYTES = 32 << 10, /* also the largest record */
	XT_SHARED_CHUNKS = 384,    /* the backlog that callers may build up, beyond a chunk for each thread */
	XT_RESERVED_CHUNKS = 64,   /* more, for device records alone */
	XT_MAX_CHUNKS = 1 + XT_MAX_THREADS + XT_SHARED_CHUNKS + XT_RESERVED_CHUNKS, /* chunk 0 means none */
	XT_MAX_NAME = 512 << 10,
	XT_TEXT_BYTES = 32 << 20, /* room for the text of the largest record */
	XT_SHOWN_WAITS = 4,
};

struct xt_chunk {
	_Alignas(64) _Atomic uint32_t committed; /* bytes of whole records */
	_Atomic uint32_t next;                   /* once set, `committed` is final */
	uint32_t consumed;
};

enum xt_thread_state { XT_THREAD_FREE, XT_THREAD_STARTING, XT_THREAD_LIVE, XT_THREAD_ENDED };

struct xt_open_call {
	_Atomic int32_t function; /* -1 outside any call */
	_Atomic xt_ref stack;
	_Atomic int64_t start;
	_Atomic uint64_t first_argument;
};

struct xt_thread_slot {
	_Alignas(64) struct xt_open_call call;
	_Atomic uint64_t launched; /* commands, by all the threads that have had this slot */
	_Alignas(64) _Atomic uint32_t state;
	uint32_t tid;
	char name[16];
	bool holds_device_records;
	_Atomic uint32_t first_chunk; /* the thread sets its first, and the writer moves it on */
	bool is_named;                /* in the trace */
	struct xt_fold fold;
};

/* How the collector's record of each command begins. */
struct xt_pending {
	atomic_bool is_unfinished;
	uint8_t early_waits; /* a bit for each of `waits` whose signal had not been submitted yet */
	uint32_t wait_count;
	struct xt_work work;
	uint64_t signal, waits[XT_SHOWN_WAITS]; /* the program's event handles */
};

/* In the arena: `count` records that start as xt_pending, `stride` bytes apart. */
struct xt_pending_block {
	xt_ref next;
	uint32_t count, stride;
	_Alignas(64) char cells[];
};

/* A value for the 32 bits that lie `at` bytes into the region, unless that is 0. */
struct xt_store {
	uint32_t at, value;
};

/* How far the writer has got. It changes as a whole, so that it is right whenever the process dies. */
struct xt_cursor {
	uint64_t file_size;                               /* without the closing text */
	uint64_t in_file, in_text, not_kept, not_written; /* commands */
	struct xt_gzip_sum gzip;
	uint32_t text_size;        /* of what is buffered */
	struct xt_store stores[2]; /* part of the cursor, though perhaps not yet made */
};

/* The stamps between which records were dropped. `start` is 0 once the trace shows that. */
struct xt_gap {
	_Atomic int64_t start, end;
};

enum xt_requested_state { XT_STATE_UNCHANGED, XT_STATE_PAUSED, XT_STATE_RESUMED };

/* From the xputrace command, which sets what it wants, counts `made` up, and waits for `served` to follow. */
struct xt_requests {
	_Atomic uint32_t made, served, state;
	atomic_bool flush;
};

/* See window.h. */
struct xt_window {
	int64_t most_ns;
	uint64_t most_bytes;
	int64_t end;    /* the stamp from which the time to keep is counted back */
	int64_t cutoff; /* what ended before this stamp is left out */
	xt_ref oldest, newest, spare;
	xt_ref ranges; /* a block with what the dropped ones knew of ranges that outlast them */
	uint32_t block_count;
};

struct xt_region {
	uint64_t layout; /* xt_region_layout() of the library that made it */
	uint64_t size;
	int32_t pid;
	int32_t segment; /* -1 unless it is one */
	struct xt_requests requests;

	clockid_t system_clock;
	int64_t clock_offset; /* from the system clock's nanoseconds to nanoseconds since the trace's base */
	struct xt_clock_map clock; /* from stamps to the latter */

	char path[PATH_MAX];
	uint64_t file_device, file_inode;
	uint32_t format; /* an enum xt_format_kind */
	bool file_failed;
	atomic_bool should_close, is_closed;
	_Atomic uint32_t current_cursor;
	struct xt_cursor cursors[2];
	struct xt_gap gap;
	uint32_t track_count;
	struct xt_window window;

	_Atomic uint64_t lost[XT_LOSS_COUNT];
	_Atomic uint64_t launched_elsewhere; /* without a record, or by a thread without a slot */
	_Atomic uint64_t dropped_calls;
	atomic_bool was_paused, is_paused;
	bool filters_calls, filters_work;
	struct xt_metric_counts metrics;

	_Alignas(64) _Atomic xt_ref pending_blocks; /* the head of a list */
	_Atomic uint64_t arena_used;
	_Atomic uint32_t thread_count; /* slots that have ever been used */
	struct xt_thread_slot threads[XT_MAX_THREADS];
	struct xt_chunk chunks[XT_MAX_CHUNKS];
	_Alignas(4096) char text[XT_TEXT_BYTES];
	char chunk_data[XT_MAX_CHUNKS][XT_CHUNK_BYTES];
	char arena[];
};

/* This process's own region; NULL until tracing starts. */
extern struct xt_region *xt_region __attribute__((visibility("hidden")));

static inline uint64_t xt_region_launched(const struct xt_region *region)
{
	uint64_t launched = region->launched_elsewhere;

	for (uint32_t i = 0; i < region->thread_count; i++)
		launched += region->threads[i].launched;
	return launched;
}

/* Differs between builds that cannot read each other's regions. */
uint64_t xt_region_layout(void);

/* Sets xt_region. *fd is its memory file, or -1 if it has to do without one. Returns 0 or a negative errno.
 */
int xt_region_create(int *fd);

/* In the child of a fork: stops sharing the parent's region. */
void xt_region_abandon(void);

/* Zeroed memory, aligned to 64 bytes, that lasts as long as the process; 0 once the arena is full. */
xt_ref xt_region_allocate(size_t size);

static inline void *xt_region_at(struct xt_region *region, xt_ref ref)
{
	return region->arena + ref;
}

static inline void xt_count_lost(enum xt_loss reason, uint64_t count)
{
	xt_region->lost[reason] += count;
}
