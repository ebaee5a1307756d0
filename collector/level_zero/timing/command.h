/* A command as Level Zero knows it: with the events that time it. */
#pragma once

#include "collector/core/command.h"
#include "collector/level_zero/objects/events.h"
#include "collector/level_zero/objects/pool.h"

struct xt_recording;
struct xt_query;  /* used once on an immediate list, and for every run of a recorded one */
struct xt_sample; /* one run's raw data */

/* What timing asks of the metrics about a query that they gave. */
struct xt_query_ops {
	/* Under the device's lock, once `done` is signalled and while no further run is submitted. */
	struct xt_sample *(*read)(struct xt_query *query);

	/* Under the device's lock, also after the pool has been closed. `is_idle` is as for a timer. */
	void (*release)(struct xt_pool *pool, struct xt_query *query, bool is_idle);

	/* Without that lock, before a run whose commands will be read is submitted. */
	void (*run)(const struct xt_recording *recording, bool may_change_group, bool follows_unfinished_run);
};

/* The tracer's own objects on a command. */
struct xt_probe {
	struct xt_timer *timer; /* on the command itself; NULL if it borrows the program's event */
	struct xt_timer
		*done; /* signalled behind it, where its own event must not or cannot tell that it is over */
	struct xt_timer
		*copied; /* signalled once the device has copied the borrowed timestamps to this one's slot */
	struct xt_query *query;
};

/* A command's place in a run of a recording. All zero on an immediate list. */
struct xt_run_place {
	struct xt_run *run;
	_Atomic(struct xt_ze_command *) *slot; /* where the run refers to the command */
	struct xt_readback *const *readback;   /* the run's, once it has one */
};

struct xt_ze_command {
	_Alignas(64) struct xt_command base;
	struct xt_pool *pool;
	struct xt_probe probe;          /* its own, unless it is part of a run */
	struct xt_event *event;         /* the program's, if that refers to this command */
	struct xt_event *stands_in_for; /* the event that its timer is a stand-in for */
	struct xt_run_place place;
	struct xt_timers awaited;
	struct xt_sample *sample;
	bool may_be_polled; /* its own event shows when it is over, even if it has a `done` timer */
};

/* Accepts NULL. */
static inline struct xt_ze_command *xt_ze_command_of(const struct xt_command *command)
{
	return (struct xt_ze_command *)command;
}

/* As xt_read_fn. */
static inline bool xt_command_read(struct xt_ze_command *command, unsigned flags)
{
	return command->base.read(&command->base, flags);
}

/* Under the device's lock. `is_idle` is as for a timer. */
void xt_probe_release(struct xt_pool *pool, const struct xt_probe *probe, bool is_idle);

/* Under the device's lock. The caller must not touch the command afterwards. */
void xt_command_settle(struct xt_ze_command *command, enum xt_outcome outcome, bool is_idle);

/* One that has its timestamps, and only waited for its query, loses just its metrics. */
static inline void xt_command_lose(struct xt_ze_command *command, enum xt_loss loss, bool is_idle)
{
	command->base.loss = loss;
	xt_command_settle(command, command->base.tick_count ? XT_TIMED : XT_LOST, is_idle);
}

/* Settles it with timestamps that the device has copied. */
void xt_command_settle_from(struct xt_ze_command *command, const ze_kernel_timestamp_result_t *slot);

static inline enum xt_loss xt_loss_of(ze_result_t failure)
{
	return failure == ZE_RESULT_ERROR_DEVICE_LOST ? XT_LOST_DEVICE_LOST : XT_LOST_DRIVER_ERROR;
}
