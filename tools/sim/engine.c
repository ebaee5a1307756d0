#include "engine.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

#include "agenda.h"
#include "faults.h"
#include "printf.h"
#include "settings.h"

#define MOST_OVERLAP 4  /* jobs that one queue runs at once */
#define DISPATCH_NS 500 /* from when a job may start until it does */
#define TICK_NS                                                                                              \
	500000 /* how late a job is carried out if no call comes, and how often external signals are polled  \
		*/
#define SPIN_NS 100000 /* a host thread does not sleep through a shorter wait */

static struct sim_agenda agenda;
static struct sim_queue *polling_queues; /* waiting for an external signal */
static uint64_t last_sequence;
static unsigned generation; /* counts forks */
static bool lost;

static pthread_cond_t progress; /* for host threads that wait */
static pthread_cond_t work_arrived;

__attribute__((constructor)) static void init_conditions(void)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&progress, &attributes);
	pthread_cond_init(&work_arrived, &attributes);
}
static bool ticker_started;
static uint64_t ticker_wakes_ns;

static uint64_t earlier(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

ze_result_t sim_engine_status(void)
{
	return lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

static bool is_dead(const struct sim_queue *queue)
{
	return lost || queue->generation != generation;
}

/* Passes the waits that are met. If one is left, the queue is put where it will be resumed from. */
static bool pass_waits(struct sim_queue *queue, struct sim_job *job)
{
	for (; job->wait_count > 0; job->wait_count--) {
		struct sim_signal *signal = job->waits[job->wait_count - 1];

		if (!sim_signal_is_set(signal)) {
			struct sim_queue **waiters =
				sim_signal_is_external(signal) ? &polling_queues : &signal->waiting_queues;

			queue->waiting = true;
			queue->next_waiting = *waiters;
			*waiters = queue;
			return false;
		}
		sim_signal_release(signal);
	}
	return true;
}

static void start_jobs(struct sim_queue *queue, uint64_t time)
{
	while (queue->next_to_start && !queue->waiting && !queue->held && !is_dead(queue)) {
		struct sim_job *job = queue->next_to_start;

		if (queue->running >= (job->command.after_earlier ? 1 : MOST_OVERLAP) ||
		    !pass_waits(queue, job))
			return;
		queue->last_start_ns = later(time, queue->last_start_ns) + sim_duration(DISPATCH_NS);
		sim_job_start(job, queue->last_start_ns);
		if (job->command.opens_span)
			queue->span_start_ns = job->start_ns;
		if (job->command.closes_span)
			job->start_ns = queue->span_start_ns;
		queue->next_to_start = job->next;
		queue->running++;
		queue->held = job->command.before_later;
		sim_agenda_add(&agenda, job);
	}
}

static void resume(struct sim_queue **waiters, uint64_t time)
{
	struct sim_queue *queue = *waiters, *next;

	*waiters = NULL;
	for (; queue; queue = next) {
		next = queue->next_waiting;
		queue->waiting = false;
		start_jobs(queue, time);
	}
}

static void set_signal(struct sim_signal *signal, const ze_kernel_timestamp_result_t *packets, uint32_t count,
		       uint64_t time)
{
	sim_signal_set(signal, packets, count);
	resume(&signal->waiting_queues, time);
	if (sim_signal_is_external(signal))
		resume(&polling_queues, time);
}

/* Only running jobs lie ahead of a running job, so the search is short. */
static void unlink_job(struct sim_queue *queue, struct sim_job *job)
{
	struct sim_job **link = &queue->oldest, *previous = NULL;

	for (; *link != job; link = &previous->next)
		previous = *link;
	*link = job->next;
	if (queue->newest == job)
		queue->newest = previous;
}

static void finish(struct sim_job *job)
{
	struct sim_queue *queue = job->queue;
	ze_kernel_timestamp_result_t packets[SIM_MAX_TILES];

	if (sim_job_is_work(job) && sim_fault_loses_device()) {
		lost = true;
		agenda.count = 0;
		polling_queues = NULL;
		return;
	}
	sim_job_finish(job);
	if (job->signal)
		set_signal(job->signal, packets, sim_job_stamps(job, packets), job->end_ns);
	unlink_job(queue, job);
	queue->running--;
	queue->held &= !job->command.before_later;
	start_jobs(queue, job->end_ns);
	sim_job_destroy(job);
}

static void finish_jobs_ended_by(uint64_t time)
{
	if (sim_agenda_next_end(&agenda) > time)
		return;
	while (sim_agenda_next_end(&agenda) <= time)
		finish(sim_agenda_take(&agenda));
	pthread_cond_broadcast(&progress);
}

/* Returns the time that the simulation has reached. */
static uint64_t advance(void)
{
	uint64_t now = sim_now();

	finish_jobs_ended_by(now);
	resume(&polling_queues, now);
	finish_jobs_ended_by(now);
	return now;
}

void sim_engine_catch_up(void)
{
	if (agenda.count || polling_queues)
		advance();
}

static void sleep_for(pthread_cond_t *condition, uint64_t ns)
{
	struct timespec until;

	/* A condition cannot wait on the raw clock. Callers look at the time again when they wake. */
	clock_gettime(CLOCK_MONOTONIC, &until);
	ns = earlier(ns, 3600000000000) + (uint64_t)until.tv_nsec;
	until.tv_sec += (time_t)(ns / 1000000000);
	until.tv_nsec = (long)(ns % 1000000000);
	pthread_cond_timedwait(condition, &sim_lock, &until);
}

/* Keeps ticking while submissions come, so that they need no system call to wake it. */
static void *run_ticker(void *unused)
{
	uint64_t seen_sequence = 0;

	pthread_mutex_lock(&sim_lock);
	for (;;) {
		uint64_t now = advance();
		bool stays_alert = polling_queues || seen_sequence != last_sequence;

		seen_sequence = last_sequence;
		ticker_wakes_ns = later(now + TICK_NS, stays_alert ? 0 : sim_agenda_next_end(&agenda));
		sleep_for(&work_arrived, ticker_wakes_ns - now);
	}
	return NULL;
}

static ze_result_t start_ticker(void)
{
	sigset_t all, previous;
	pthread_t thread;

	if (ticker_started)
		return ZE_RESULT_SUCCESS;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	ticker_started = pthread_create(&thread, NULL, run_ticker, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (!ticker_started)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	pthread_setname_np(thread, "simulated-gpu");
	pthread_detach(thread);
	return ZE_RESULT_SUCCESS;
}

/* After the host has given the engine something to do. */
static void follow_up(uint64_t now)
{
	finish_jobs_ended_by(now);
	if ((agenda.count || polling_queues) && ticker_wakes_ns > now + TICK_NS) {
		ticker_wakes_ns = now;
		pthread_cond_signal(&work_arrived);
	}
}

ze_result_t sim_engine_submit(struct sim_queue *queue, const struct sim_command *command)
{
	uint64_t now = advance();
	struct sim_job *job;

	if (is_dead(queue))
		return ZE_RESULT_ERROR_DEVICE_LOST;
	SIM_TRY(sim_job_create(command, queue->device, &job));
	job->queue = queue;
	job->sequence = queue->last_sequence = ++last_sequence;
	*(queue->newest ? &queue->newest->next : &queue->oldest) = job;
	queue->newest = job;
	if (!queue->next_to_start)
		queue->next_to_start = job;
	start_jobs(queue, now);
	follow_up(now);
	return ZE_RESULT_SUCCESS;
}

void sim_engine_set_signal(struct sim_signal *signal)
{
	ze_kernel_timestamp_result_t packet = sim_packet_of(SIM_STAMP_HOST_SIGNALLED);
	uint64_t now = advance();

	set_signal(signal, &packet, 1, now);
	follow_up(now);
	pthread_cond_broadcast(&progress);
}

static ze_result_t wait_until(bool (*is_done)(const void *), const void *argument, uint64_t timeout_ns)
{
	if (is_done(argument))
		return ZE_RESULT_SUCCESS;
	if (timeout_ns == 0)
		return lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_NOT_READY;
	uint64_t now = advance();
	uint64_t deadline = now + earlier(timeout_ns, SIM_FOREVER - now);

	for (; !is_done(argument); now = advance()) {
		SIM_TRY(sim_engine_status());
		if (now >= deadline)
			return ZE_RESULT_NOT_READY;
		uint64_t pause = earlier(deadline, sim_agenda_next_end(&agenda)) - now;

		if (pause > SPIN_NS) {
			sleep_for(&progress, earlier(pause - SPIN_NS, TICK_NS));
		} else {
			pthread_mutex_unlock(&sim_lock);
			sched_yield();
			pthread_mutex_lock(&sim_lock);
		}
	}
	return ZE_RESULT_SUCCESS;
}

static bool signal_is_set(const void *signal)
{
	return sim_signal_is_set(signal);
}

ze_result_t sim_engine_wait_for_signal(struct sim_signal *signal, uint64_t timeout_ns)
{
	ze_result_t result = wait_until(signal_is_set, sim_signal_hold(signal), timeout_ns);

	sim_signal_release(signal);
	return result;
}

struct queue_position {
	const struct sim_queue *queue;
	uint64_t sequence;
};

static bool position_is_reached(const void *argument)
{
	const struct queue_position *position = argument;

	return !position->queue->oldest || position->queue->oldest->sequence > position->sequence;
}

bool sim_engine_is_busy(const struct sim_queue *queue, uint64_t sequence)
{
	return !is_dead(queue) && !position_is_reached(&(struct queue_position){queue, sequence});
}

ze_result_t sim_engine_wait_for_queue(struct sim_queue *queue, uint64_t sequence, uint64_t timeout_ns)
{
	if (queue->generation != generation)
		return ZE_RESULT_ERROR_DEVICE_LOST;
	SIM_TRY(wait_until(position_is_reached, &(struct queue_position){queue, sequence}, timeout_ns));
	sim_printf_flush(queue);
	return ZE_RESULT_SUCCESS;
}

ze_result_t sim_engine_end_submission(struct sim_queue *queue)
{
	if (queue->desc.mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS)
		return ZE_RESULT_SUCCESS;
	return sim_engine_wait_for_queue(queue, queue->last_sequence, SIM_FOREVER);
}

ze_result_t sim_engine_create_queue(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
				    const ze_command_queue_desc_t *desc, struct sim_queue **created)
{
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	if (desc->ordinal >= SIM_ORDINAL_COUNT || desc->index > 0)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	SIM_TRY(start_ticker());
	struct sim_queue *queue = SIM_NEW(queue, context);

	queue->device = device;
	queue->desc = *desc;
	queue->generation = generation;
	*created = queue;
	return ZE_RESULT_SUCCESS;
}

void sim_engine_destroy_queue(struct sim_queue *queue)
{
	/* Signals may still point to a queue whose jobs can never finish. */
	if (sim_engine_wait_for_queue(queue, SIM_FOREVER, SIM_FOREVER) == ZE_RESULT_SUCCESS)
		sim_object_destroy(&queue->object);
	else
		sim_object_retire(&queue->object);
}

void sim_engine_after_fork(void)
{
	generation++;
	agenda = (struct sim_agenda){0};
	polling_queues = NULL;
	ticker_started = false;
	ticker_wakes_ns = 0;
	init_conditions();
}
