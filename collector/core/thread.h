/* What the tracer keeps for each of the program's threads that makes a traced call. */
#pragma once

#include "collector/core/dependencies.h"
#include "collector/core/unwind.h"
#include "common/grow.h"
#include "common/inlining.h"
#include "common/stock.h"
#include "writer/buffer.h"

struct xt_thread {
	struct xt_buffer buffer;
	struct xt_open_call *call; /* in the region, or else `own_call` */
	int *errno_at;
	uint32_t tid;
	bool has_polled;       /* without success, since the last range began */
	unsigned resume_count; /* at its latest such poll */
	uint64_t next_id, end_of_ids;
	struct xt_stock_cache commands[XT_API_COUNT];
	struct xt_waits waits; /* room for those of a call on a queue that threads share */
	struct xt_known_frames known_frames;
	char *scratch;
	size_t scratch_size;
	struct xt_open_call own_call;
};

/* NULL until the thread's first traced call. The second holds the first while a subscriber's callback runs,
 * whose calls are not traced but whose ranges are. */
extern _Thread_local struct xt_thread *xt_self
	__attribute__((tls_model("initial-exec"), visibility("hidden")));
extern _Thread_local struct xt_thread *xt_self_aside
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Sets xt_self, once tracing has started. NULL on a thread of the tracer's own. Preserves errno. */
struct xt_thread *xt_thread_attach(void);

/* A number that nothing else in the process has. */
static inline uint64_t xt_thread_next_id(struct xt_thread *thread)
{
	enum { IDS_AT_ONCE = 64 };

	if (XT_SELDOM(thread->next_id == thread->end_of_ids)) {
		thread->next_id = xt_new_ids(IDS_AT_ONCE);
		thread->end_of_ids = thread->next_id + IDS_AT_ONCE;
	}
	return thread->next_id++;
}

/* Room for a hook's work, which lasts until the thread next asks. NULL without memory. */
static inline void *xt_thread_scratch(struct xt_thread *thread, size_t size)
{
	return XT_GROW(thread->scratch, thread->scratch_size, size + 1) ? thread->scratch : NULL;
}

/* Has this called on each thread that ends, while it can still record. */
void xt_threads_call_at_end(void (*handler)(void));

/* Between these two, the thread's calls go straight through. */
void xt_thread_step_aside(void);
void xt_thread_step_back(void);

void xt_thread_after_fork(void);
