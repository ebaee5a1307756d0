/* Runs submitted commands in real time.
 *
 * This is a discrete-event simulation: a job's times follow from its queue and its events alone, and it is
 * carried out once the host clock has passed its end. Every driver call first catches up with the clock, and
 * a background thread does so when no call comes. How threads are scheduled therefore never changes a device
 * time. */
#pragma once

#include "command.h"
#include "signal_state.h"

/* A command queue, or the hidden one behind an immediate list. Jobs start in order, and may overlap. */
struct sim_queue {
	struct sim_object object;
	struct sim_device *device;
	ze_command_queue_desc_t desc;
	uint64_t last_sequence; /* of the job submitted last; 0 before the first */

	/* The rest is the engine's. */
	struct sim_job *oldest, *next_to_start, *newest; /* unfinished jobs, in order */
	unsigned running;
	bool held;    /* a running job keeps later ones back */
	bool waiting; /* for a signal, on a list linked by next_waiting */
	struct sim_queue *next_waiting;
	uint64_t last_start_ns, span_start_ns;
	unsigned generation;
};

ze_result_t sim_engine_create_queue(ze_context_handle_t context_handle, ze_device_handle_t device_handle,
				    const ze_command_queue_desc_t *desc, struct sim_queue **created);
/* Waits for the queue's work first. */
void sim_engine_destroy_queue(struct sim_queue *queue);

ze_result_t sim_engine_submit(struct sim_queue *queue, const struct sim_command *command);

/* Whether a job up to this sequence number is still to finish on the queue, and can. */
bool sim_engine_is_busy(const struct sim_queue *queue, uint64_t sequence);

/* These let go of the lock while they wait. They return success, ZE_RESULT_NOT_READY or a lost device. */
ze_result_t sim_engine_wait_for_queue(struct sim_queue *queue, uint64_t sequence, uint64_t timeout_ns);
ze_result_t sim_engine_wait_for_signal(struct sim_signal *signal, uint64_t timeout_ns);

/* Waits for the queue's work if the queue is synchronous. */
ze_result_t sim_engine_end_submission(struct sim_queue *queue);

/* Sets a signal from the host, now. */
void sim_engine_set_signal(struct sim_signal *signal);

/* Carries out all jobs that have ended by now. */
void sim_engine_catch_up(void);

/* Success, or ZE_RESULT_ERROR_DEVICE_LOST. */
ze_result_t sim_engine_status(void);

/* In the child of a fork: the parent's work does not run here, and its queues count as lost. */
void sim_engine_after_fork(void);
