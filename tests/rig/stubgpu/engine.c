/* The stub GPU's thread, its clock and its log of what ran. */
#include "engine.h"
#include "counters.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static struct queue *busy;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static uint64_t origin_ns;
long ns_per_group;
static long drift_ppm, wrap_after_ms, run_inline;
int commands_fd = -1;
static int truth_fd = -1;
static pid_t owner;

uint64_t host_ns(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC_RAW, &t);
	return t.tv_sec * 1000000000ull + t.tv_nsec;
}

static void after_fork(void)
{
	gpu_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	work_arrived = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	busy = NULL;
}

__attribute__((constructor)) static void read_settings(void)
{
	pthread_atfork(NULL, NULL, after_fork);
	origin_ns = host_ns();
	drift_ppm = setting("STUBGPU_DRIFT_PPM", 0);
	wrap_after_ms = setting("STUBGPU_WRAP_AFTER_MS", 0);
	ns_per_group = setting("STUBGPU_NS_PER_GROUP", 1000);
	run_inline = setting("STUBGPU_INLINE", 0);
}

/* Each card has its own epoch. With a wrap asked for, 32 and 36 bits both roll over then. */
uint64_t gpu_ticks(unsigned card, uint64_t ns)
{
	uint64_t epoch = (card + 1) * 0x1234567891ull;
	if (wrap_after_ms)
		epoch = ((card + 1ull) << 36) - (uint64_t)wrap_after_ms * model->clock_hz / 1000;
	return epoch + (uint64_t)((double)(ns - origin_ns) * (1 + drift_ppm / 1e6) * model->clock_hz / 1e9);
}

bool spend(struct queue *q, const char *kind, uint32_t code, uint64_t amount, uint64_t ns)
{
	uint64_t now = host_ns();
	if (!q->busy_until) {
		q->started = now;
		q->busy_until = now + (run_inline ? 0 : ns);
		if (code)
			counters_note_run(q->card, (struct run){now, q->busy_until, amount, code});
	}
	if (now < q->busy_until)
		return false;
	if (truth_fd >= 0)
		dprintf(truth_fd,
			"{\"pid\":%d,\"card\":%u,\"tile\":%u,\"kind\":\"%s\",\"code\":%u,\"amount\":%lu,"
			"\"start_ns\":%lu,\"end_ns\":%lu}\n",
			owner, q->card, q->tile, kind, code, amount, q->started, q->busy_until);
	return true;
}

static void drop_job(struct queue *q)
{
	struct job *job = q->first;
	q->first = job->next;
	q->ip = q->depth = 0;
	free(job);
}

/* Runs a queue until it has to wait or has had its share. */
static bool advance(struct queue *q)
{
	int commands = 0;
	for (; q->first && commands < 4096; commands++) {
		if (!q->ip)
			q->ip = q->first->batch;
		enum step step = run_command(q);
		if (step == BLOCKED)
			break;
		if (step == FINISHED) {
			if (q->first->fence)
				store(q, q->first->fence, q->first->value, 8);
			drop_job(q);
		}
	}
	return commands > 0;
}

static void *run_gpu(void *unused)
{
	prctl(PR_SET_NAME, "stubgpu");
	prctl(PR_SET_TIMERSLACK, 1000);
	for (;;) {
		bool progressed = false;
		pthread_mutex_lock(&gpu_lock);
		while (!busy)
			pthread_cond_wait(&work_arrived, &gpu_lock);
		for (struct queue **link = &busy, *q; (q = *link);) {
			progressed |= advance(q);
			q->listed = q->first;
			if (q->listed)
				link = &q->next_busy;
			else
				*link = q->next_busy;
		}
		pthread_mutex_unlock(&gpu_lock);
		if (!progressed)
			nanosleep(&(struct timespec){0, 2000}, NULL);
	}
	return unused;
}

static int open_log(const char *variable)
{
	const char *path = getenv(variable);
	return path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;
}

static void power_on(void)
{
	truth_fd = open_log("STUBGPU_TRUTH");
	commands_fd = open_log("STUBGPU_COMMANDS");
	owner = getpid();
	sigset_t all, old;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	pthread_t thread;
	pthread_create(&thread, NULL, run_gpu, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

struct queue *queue_create(unsigned card, unsigned tile, struct vm *vm)
{
	if (owner != getpid())
		power_on();
	struct queue *q = calloc(1, sizeof *q);
	*q = (struct queue){.card = card, .tile = tile, .vm = vm};
	return q;
}

void queue_submit(struct queue *q, uint64_t batch, uint64_t fence, uint64_t value)
{
	struct job *job = malloc(sizeof *job);
	*job = (struct job){NULL, batch, fence, value};
	*(q->first ? &q->last->next : &q->first) = job;
	q->last = job;
	while (run_inline && advance(q))
		;
	if (q->first && !q->listed) {
		q->listed = true;
		q->next_busy = busy;
		busy = q;
		pthread_cond_signal(&work_arrived);
	}
}

void queue_cancel(struct queue *q)
{
	while (q->first)
		drop_job(q);
}
