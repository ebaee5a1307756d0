/* Command lists, and the one path by which every append reaches a list. */
#pragma once

#include "engine.h"

struct sim_list {
	struct sim_object object;
	struct sim_device *device;
	uint32_t ordinal;
	bool in_order, offloads_copies;
	struct sim_queue *queue; /* only an immediate list has one */

	/* Of a regular list. */
	ze_command_list_flags_t flags;
	struct sim_commands commands;
	bool closed;
	bool is_mutable;
	bool updated;                                  /* so it must be closed again */
	ze_mutable_command_exp_flags_t next_mutations; /* what the next command appended allows */
	struct sim_ref last_queue;
	uint64_t last_sequence;

	/* While its appends go into a graph. */
	struct sim_ref graph;
	size_t last_captured; /* the position in the graph of its last command */
	bool joined;          /* another list waits for that command */
};

/* The events that an append names. */
struct sim_sync {
	ze_event_handle_t signal;
	uint32_t wait_count;
	const ze_event_handle_t *waits;
};

#define SIM_SYNC(signal, wait_count, waits) ((struct sim_sync){signal, wait_count, waits})
#define SIM_NO_SYNC SIM_SYNC(NULL, 0, NULL)

/* Checks the events and adds them to the command, then records, captures or submits it as the list demands.
 */
ze_result_t sim_list_append(struct sim_list *list, struct sim_command *command, struct sim_sync sync);

/* Appends runs of finished commands as one step: it starts after the waits and all earlier commands, and the
 * signal covers all of it. */
ze_result_t sim_list_append_span(struct sim_list *list, const struct sim_commands *const *runs,
				 uint32_t run_count, struct sim_sync sync);

/* Check an event for use on a list, and make the reference that a command keeps. A null signal gives an empty
 * one. */
ze_result_t sim_list_refer_to_event(const struct sim_list *list, ze_event_handle_t handle,
				    struct sim_event_ref *ref);
ze_result_t sim_list_refer_to_signal(const struct sim_list *list, ze_event_handle_t handle,
				     struct sim_event_ref *ref);
/* On success the caller frees *refs. */
ze_result_t sim_list_refer_to_waits(const struct sim_list *list, const ze_event_handle_t *handles,
				    uint32_t count, struct sim_event_ref **refs);

/* Reports misuse if the list is for a copy engine. `what` names the command. */
ze_result_t sim_list_check_compute(const struct sim_list *list, const char *what);

/* Whether all these are closed regular lists that the queue can run. */
ze_result_t sim_list_check_executable(const ze_command_list_handle_t *handles, uint32_t count,
				      const struct sim_queue *queue);

/* Remembers that the queue's jobs so far include a run of the list, and reports misuse until that run has
 * ended. */
void sim_list_note_run(struct sim_list *list, struct sim_queue *queue);
void sim_list_check_idle(const struct sim_list *list);
