#include "common/worker.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "common/futex.h"
#include "common/inlining.h"
#include "common/libc.h"
#include "common/locks.h"
#include "common/placement.h"
#include "common/process_state.h"
#include "common/text.h"

/* Two dozes in a row, the harvester's and the writer's, must stay well within the 250 ms that a crash may
 * lose. */
enum { BUSY_PERIOD = XT_MILLISECOND, LONGEST_DOZE = 64 * XT_MILLISECOND };

/* A worker that is at work for more than one part in HURRIED_SHARE comes back sooner, so that less piles up.
 */
enum { HURRIED_SHARE = 16, HURRIED_PERIOD = BUSY_PERIOD / 4, NOTING_PERIOD = 50 * XT_MICROSECOND };

enum { LONGEST_GAP = 4 * LONGEST_DOZE };

_Thread_local bool xt_inside_tracer, xt_is_leaving;
static _Thread_local struct xt_worker *own_worker __attribute__((tls_model("initial-exec")));
static atomic_uint thread_count XT_PROCESS_STATE;

/* While the worker that goes first is asleep. */
static struct {
	_Atomic int64_t due;
	atomic_int processor;
} first XT_PROCESS_STATE;

void xt_nap(int64_t ns)
{
	_Atomic uint32_t never = 0;

	xt_wait_while(&never, 0, ns);
}

void xt_worker_advance(struct xt_worker *worker)
{
	atomic_fetch_add_explicit(&worker->progress, 1, memory_order_relaxed);
	if (worker != own_worker || xt_clock_read(CLOCK_MONOTONIC) - worker->working_since <= NOTING_PERIOD)
		return;
	worker->working_since = xt_placement_note_work(&worker->placement, worker->working_since);

	int64_t due = first.due;

	/* Waking up preempts nobody, so it would wait for the rest of this thread's time slice. */
	if (due && worker->working_since > due + NOTING_PERIOD && first.processor == sched_getcpu())
		sched_yield();
}

static void sleep_until(struct xt_worker *worker, uint32_t bell, int64_t now, int64_t due)
{
	if (worker->goes_first) {
		first.processor = sched_getcpu();
		first.due = due;
	}
	xt_wait_while(&worker->bell, bell, due - now);
	if (worker->goes_first)
		first.due = 0;
}

static void *run(void *argument)
{
	struct xt_worker *worker = argument;
	int64_t period = BUSY_PERIOD;

	xt_inside_tracer = true;
	own_worker = worker;
	worker->tid = xt_thread_id();
	/* Waking up then never preempts one of the program's threads. */
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
	for (;;) {
		uint32_t bell = worker->bell, requested = worker->requested;
		bool awaited = requested != worker->served;
		int64_t began = worker->working_since = xt_clock_read(CLOCK_MONOTONIC);
		bool has_found = (awaited || worker->parked <= 0) && worker->pass();

		worker->progress++;
		if (awaited) {
			worker->served = requested;
			xt_wake_all(&worker->served);
		}

		int64_t now = xt_placement_note_work(&worker->placement, worker->working_since);

		if (has_found)
			period = HURRIED_SHARE * (now - began) > (period < BUSY_PERIOD ? period : BUSY_PERIOD)
					 ? HURRIED_PERIOD
					 : BUSY_PERIOD;
		else if (period < LONGEST_DOZE)
			period *= 2;
		if (worker->dozing != (period > BUSY_PERIOD))
			worker->dozing = period > BUSY_PERIOD;
		if (began + period > now)
			sleep_until(worker, bell, now, began + period);
		if (worker->bell != bell)
			period = BUSY_PERIOD;
	}
	return NULL;
}

int xt_background_thread_start(const char *name, void *(*function)(void *), void *argument)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
	sigset_t blocked, previous;
	pthread_t thread;

	sigfillset(&blocked);
	for (size_t i = 0; i < XT_COUNT(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	int error = pthread_create(&thread, NULL, function, argument);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (error)
		return -error;
	pthread_setname_np(thread, name);
	pthread_detach(thread);
	thread_count++;
	return 0;
}

unsigned xt_background_thread_count(void)
{
	return thread_count;
}

int xt_worker_start(struct xt_worker *worker, const char *name, xt_pass_fn *pass)
{
	worker->pass = pass;

	int error = xt_background_thread_start(name, run, worker);

	worker->running = !error;
	return error;
}

XT_RARE void xt_worker_wake(struct xt_worker *worker)
{
	worker->dozing = false;
	worker->bell++;
	xt_wake_all(&worker->bell);
}

void xt_worker_begin_blocking(void)
{
	if (own_worker)
		own_worker->blocked_since = xt_clock_read(CLOCK_MONOTONIC);
}

void xt_worker_end_blocking(void)
{
	if (!own_worker)
		return;
	xt_worker_advance(own_worker);
	own_worker->blocked_since = 0;
}

XT_RARE void xt_spin(void)
{
	if (own_worker)
		own_worker->spins++;
	sched_yield();
}

/* A lock whose holder is unknown is taken for the caller's once it has been held for long. */
static bool waits_for_caller(struct xt_worker *worker, struct xt_watch *watch)
{
	enum xt_holder holder =
		worker->spins != watch->spins ? XT_HELD_BY_UNKNOWN : xt_lock_holder(worker->tid);

	if (holder != XT_HELD_BY_UNKNOWN)
		watch->free_at = watch->waited;
	return holder == XT_HELD_BY_CALLER || watch->waited - watch->free_at > LONGEST_GAP;
}

bool xt_worker_is_stuck(struct xt_worker *worker, struct xt_watch *watch, int64_t patience_ns)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC), gap = now - watch->last_look;
	int64_t allowed = patience_ns + (worker->blocked_since ? XT_STALL_PATIENCE : 0);
	uint32_t progress = worker->progress;

	/* A long gap means that the whole process was stopped, which is not the worker's fault. */
	if (!watch->last_look || watch->progress != progress)
		watch->waited = watch->free_at = 0;
	else
		watch->waited += gap < LONGEST_GAP ? gap : LONGEST_GAP;
	watch->progress = progress;
	watch->last_look = now;
	if (watch->waited > allowed || (xt_is_leaving && watch->waited && waits_for_caller(worker, watch)))
		worker->stuck_at = progress + UINT64_C(1);
	watch->spins = worker->spins;
	return worker->stuck_at == progress + UINT64_C(1);
}

XT_RARE bool xt_worker_await(struct xt_worker *worker, int64_t patience_ns)
{
	if (!worker->running)
		return false;

	uint32_t ticket = ++worker->requested, served;
	struct xt_watch watch = {0};

	xt_worker_wake(worker);
	while ((int32_t)((served = worker->served) - ticket) < 0) {
		if (xt_worker_is_stuck(worker, &watch, patience_ns))
			return false;
		xt_wait_while(&worker->served, served, LONGEST_DOZE);
	}
	return true;
}
