/* The chunks of the region that are free, and how many of them the threads may fill before the writer has
 * emptied them. Nothing here takes a lock, so a signal handler can wait for the writer. */
#pragma once

#include "common/worker.h"
#include "writer/region.h"

extern struct xt_worker xt_writer_thread __attribute__((visibility("hidden")));

/* Returns 0 if the writer is too far behind. `extra` chunks are allowed beyond the backlog. Sets *is_new for
 * a chunk that has no memory yet. */
uint32_t xt_chunk_take(uint32_t extra, bool *is_new);

/* For the writer: takes back a chunk that it has emptied. */
void xt_chunk_release(uint32_t index);

/* For the writer, around each pass over the buffers. */
void xt_chunks_begin_pass(void);
void xt_chunks_end_pass(void);

/* For the writer, when it has nothing to do. Gives the first chunks and the first batch of text their memory,
 * which a thread's first burst of calls would else have to wait for. */
void xt_chunks_prepare(void);
