/* One run of a command: how long it takes and what it does. The engine decides when. */
#pragma once

#include "command.h"
#include "signal_state.h"

struct sim_job {
	struct sim_command command; /* its events are bound in the fields below; its wait list is not kept */
	struct sim_device *device;
	struct sim_queue *queue;
	struct sim_job *next;
	uint64_t sequence; /* order of submission, over all queues */
	uint64_t start_ns, end_ns;
	uint32_t tile_count;
	bool skipped;
	struct sim_signal *signal, *subject;
	bool wants_stamps;
	struct sim_allocation *memory[2];
	uint32_t wait_count; /* still to pass; the job holds these signals */
	struct sim_signal *waits[];
};

/* Binds the command to the present state of its events. Reports misuse if one of them is gone. */
ze_result_t sim_job_create(const struct sim_command *command, struct sim_device *device,
			   struct sim_job **created);
void sim_job_destroy(struct sim_job *job);

/* Whether it is a kernel, copy or fill that runs. */
bool sim_job_is_work(const struct sim_job *job);

/* Sets the job's times, given when it starts. */
void sim_job_start(struct sim_job *job, uint64_t start_ns);

/* Carries out the job's effects, all but its signal. */
void sim_job_finish(struct sim_job *job);

/* The timestamps for the job's event, one packet for each tile. Returns how many. */
uint32_t sim_job_stamps(const struct sim_job *job, ze_kernel_timestamp_result_t packets[SIM_MAX_TILES]);

/* A duration as the settings make it: none in the inline mode. */
uint64_t sim_duration(uint64_t ns);
