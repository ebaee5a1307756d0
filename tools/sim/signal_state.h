/* The state that commands set and wait for. An ordinary event has one signal for life; a counter-based event
 * takes a new one for each command that signals it, while earlier waiters keep the old one. */
#pragma once

#include <stdatomic.h>

#include "machine.h"

/* What the driver leaves in timestamp fields that hold no time. */
#define SIM_STAMP_NEW 1
#define SIM_STAMP_HOST_SIGNALLED 2
#define SIM_STAMP_CLEARED 0xffffffff

/* The part of a signal that lies in memory shared between processes, for IPC events. */
struct sim_signal_data {
	atomic_bool is_set;
	uint32_t packet_count;
	ze_kernel_timestamp_result_t packets[SIM_MAX_TILES];
};

/* An array of signal data that other processes can map. */
struct sim_shared {
	unsigned holders;
	int fd;
	uint32_t count;
	struct sim_signal_data *slots;
};

struct sim_signal {
	atomic_uint holders;
	struct sim_signal_data *data; /* own_data, or a slot of `shared` */
	struct sim_signal_data own_data;
	struct sim_shared *shared;
	uint64_t *counter; /* the program's own: if present, the signal is set once it reaches `target` */
	uint64_t target;
	uint64_t increment; /* what setting adds to the counter; 0 if only the program changes it */
	bool claimed;       /* a submitted command sets or has set it */
	bool stalls_status_query;
	struct sim_queue *waiting_queues;
};

/* A clear signal with one holder. */
struct sim_signal *sim_signal_create(void);
struct sim_signal *sim_signal_hold(struct sim_signal *signal);
/* Releasing NULL does nothing. */
void sim_signal_release(struct sim_signal *signal);

bool sim_signal_is_set(const struct sim_signal *signal);
/* Whether it can change without this driver's doing, so that waiters must poll. */
bool sim_signal_is_external(const struct sim_signal *signal);

/* Sets it, with no interval if `count` is 0. Only sim_engine_set_signal also resumes the waiting queues. */
void sim_signal_set(struct sim_signal *signal, const ze_kernel_timestamp_result_t *packets, uint32_t count);
void sim_signal_clear(struct sim_signal *signal);

/* From the earliest start to the latest end among its packets. */
ze_kernel_timestamp_result_t sim_signal_span(const struct sim_signal *signal);

/* A packet with `value` in every field. */
ze_kernel_timestamp_result_t sim_packet_of(uint64_t value);

/* Makes a slot of shared memory the signal's data, as the slot stands. */
void sim_signal_attach(struct sim_signal *signal, struct sim_shared *shared, uint32_t slot);

/* New shared memory, and the memory behind another process's descriptor. NULL on failure. */
struct sim_shared *sim_shared_create(uint32_t count);
struct sim_shared *sim_shared_open(int pid, int fd, uint32_t count);
/* Releasing NULL does nothing. */
void sim_shared_release(struct sim_shared *shared);
