/* A background thread that repeats one pass: every millisecond while it finds work, more often while it finds
 * much, and less often while it finds none. Nudging and awaiting take no lock, so they are safe in a signal
 * handler. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/placement.h"

/* A shared file system often stalls for seconds. This much more patience is due to a worker that is blocked.
 */
#define XT_STALL_PATIENCE (INT64_C(24) * 1000 * 1000 * 1000)

/* Returns whether it found work. */
typedef bool xt_pass_fn(void);

/* All zero is a worker that has not been started. */
struct xt_worker {
	_Atomic uint32_t bell, requested, served;
	_Atomic uint64_t stuck_at; /* one more than `progress` when a thread last gave up on it */
	atomic_bool running, dozing;
	atomic_int parked; /* while above 0, it makes only the passes that are awaited */
	bool goes_first;   /* the others let it have their processor when it is due; for one worker only */
	xt_pass_fn *pass;
	_Atomic int32_t tid;
	_Atomic uint32_t spins;                 /* see xt_spin */
	_Atomic int64_t blocked_since;          /* on the monotonic clock, or 0 */
	_Alignas(64) _Atomic uint32_t progress; /* a long pass counts this up, to show that it is not stuck */
	int64_t working_since;
	struct xt_placement placement;
};

/* Set on the tracer's own threads, and on a program's thread while tracing starts: its calls are not traced.
 */
extern _Thread_local bool xt_inside_tracer __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* The thread takes none of the program's signals and is never joined. Its name has at most 15 characters.
 * Returns 0 or a negative errno. */
int xt_background_thread_start(const char *name, void *(*function)(void *), void *argument);

unsigned xt_background_thread_count(void);

int xt_worker_start(struct xt_worker *worker, const char *name, xt_pass_fn *pass);

void xt_worker_wake(struct xt_worker *worker);

/* Says that there is work again. A system call only if the worker has slowed down. */
static inline void xt_worker_nudge(struct xt_worker *worker)
{
	if (atomic_load_explicit(&worker->dozing, memory_order_relaxed))
		xt_worker_wake(worker);
}

/* Now and then in a long pass. It may move the thread. */
void xt_worker_advance(struct xt_worker *worker);

/* Around a wait for a file, or for a thread that may be waiting for one. They do nothing on a thread that is
 * no worker. */
void xt_worker_begin_blocking(void);
void xt_worker_end_blocking(void);

/* What a waiting thread last saw of a worker. All zero to begin with. */
struct xt_watch {
	uint32_t progress, spins;
	int64_t last_look, waited;
	int64_t free_at; /* `waited` when it was last seen not to wait for a lock */
};

/* Set while this thread closes the trace, which it may do in a signal handler. It then does not wait for a
 * worker that waits for a lock of its own. */
extern _Thread_local bool xt_is_leaving __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* One turn of waiting for a lock that is no mutex. */
void xt_spin(void);

/* Whether the worker has made no progress for `patience_ns`. Once one thread has found that, all do at once,
 * until the worker moves again. */
bool xt_worker_is_stuck(struct xt_worker *worker, struct xt_watch *watch, int64_t patience_ns);

/* Waits for a whole pass that begins after this call. Returns false if the worker is stuck or was never
 * started. */
bool xt_worker_await(struct xt_worker *worker, int64_t patience_ns);

/* Sleeps without being a cancellation point. */
void xt_nap(int64_t ns);
