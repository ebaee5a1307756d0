#include "common/worker.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/stamp.h"

/* Two dozes in a row, the harvester's and the writer's, must stay well within the 250 ms that a crash may
 * lose. */
enum { BUSY_PERIOD = XT_MILLISECOND, DOZE_FROM = 8 * XT_MILLISECOND, LONGEST_DOZE = 64 * XT_MILLISECOND };

_Thread_local bool xt_inside_tracer;

static void wait_while(_Atomic uint32_t *word, uint32_t value, int64_t ns)
{
	struct timespec limit = {ns / XT_SECOND, ns % XT_SECOND};

	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit);
}

static void wake_all(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void xt_nap(int64_t ns)
{
	_Atomic uint32_t never = 0;

	wait_while(&never, 0, ns);
}

static void *run(void *argument)
{
	struct xt_worker *worker = argument;
	int64_t period = BUSY_PERIOD;

	xt_inside_tracer = true;
	prctl(PR_SET_NAME, worker->name);
	/* Waking up then never preempts one of the program's threads. */
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
	for (;;) {
		uint32_t bell = worker->bell, requested = worker->requested;
		bool awaited = requested != worker->served;
		int64_t began = xt_clock_read(CLOCK_MONOTONIC);

		if ((awaited || !worker->parked) && worker->pass())
			period = BUSY_PERIOD;
		else if (period < LONGEST_DOZE)
			period *= 2;
		xt_worker_advance(worker);
		if (awaited) {
			worker->served = requested;
			wake_all(&worker->served);
		}
		if (worker->dozing != (period >= DOZE_FROM))
			worker->dozing = period >= DOZE_FROM;

		int64_t rest = began + period - xt_clock_read(CLOCK_MONOTONIC);
		if (rest > 0)
			wait_while(&worker->bell, bell, rest);
		if (worker->bell != bell)
			period = BUSY_PERIOD;
	}
	return NULL;
}

int xt_worker_start(struct xt_worker *worker, const char *name, xt_pass_fn *pass)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP};
	sigset_t blocked, previous;
	pthread_t thread;

	worker->name = name;
	worker->pass = pass;
	sigfillset(&blocked);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &previous);
	int error = pthread_create(&thread, NULL, run, worker);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (!error)
		pthread_detach(thread);
	worker->running = !error;
	return -error;
}

void xt_worker_wake(struct xt_worker *worker)
{
	worker->dozing = false;
	worker->bell++;
	wake_all(&worker->bell);
}

bool xt_worker_is_stuck(struct xt_worker *worker, struct xt_watch *watch, int64_t patience_ns)
{
	struct xt_watch now = {worker->progress, xt_clock_read(CLOCK_MONOTONIC)};

	if (!watch->since || watch->progress != now.progress)
		*watch = now;
	else if (now.since - watch->since > patience_ns)
		worker->stuck_at = now.progress + UINT64_C(1);
	return worker->stuck_at == now.progress + UINT64_C(1);
}

bool xt_worker_await(struct xt_worker *worker, int64_t patience_ns)
{
	if (!worker->running)
		return false;

	uint32_t ticket = ++worker->requested, served;
	struct xt_watch watch = {0};

	xt_worker_wake(worker);
	while ((int32_t)((served = worker->served) - ticket) < 0) {
		if (xt_worker_is_stuck(worker, &watch, patience_ns))
			return false;
		wait_while(&worker->served, served, LONGEST_DOZE);
	}
	return true;
}
