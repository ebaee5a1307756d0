/* One run of one device command, from its submission until the harvester has passed it on. */
#pragma once

#include "collector/level_zero/objects/events.h"
#include "collector/level_zero/objects/pool.h"

/* The tracer's own objects on a command. */
struct xt_probe {
	struct xt_timer *timer; /* on the command itself; NULL if it borrows the program's event */
	struct xt_timer
		*done; /* signalled behind it, where its own event must not or cannot tell that it is over */
	struct xt_timer
		*rescue; /* signalled once the device has copied the borrowed timestamps to this one's slot */
	struct xt_query *query;
};

/* A queue or an immediate list. */
struct xt_stream {
	struct xt_pool *pool;
	uint32_t number;
	uint8_t flags;
	bool is_synchronous;
	struct xt_submitter submitter;

	/* The harvester's own. */
	_Alignas(64) struct xt_command *first, **last_link;
	struct xt_stream *next_busy;
	bool is_busy, has_ended;
	int64_t last_start;
	struct xt_held_commands held;
};

enum xt_outcome {
	XT_TIMED,
	XT_LOST,
	XT_CANCELLED,  /* the call failed, so it never ran */
	XT_STREAM_END, /* no command: it tells the harvester that none will follow */
};

/* It is settled once pending.is_unfinished is false. Until then it is guarded by its device's lock; from then
 * on it belongs to the harvester. */
struct xt_command {
	_Alignas(64) struct xt_pending pending;
	struct xt_command *next;
	struct xt_stream *stream;
	struct xt_probe probe;                /* its own, unless it is part of a run */
	struct xt_event *event;               /* the program's, if this is its reader */
	struct xt_event *stands_in_for;       /* the event that its timer is a stand-in for */
	struct xt_run *run;                   /* NULL on an immediate list */
	_Atomic(struct xt_command *) *in_run; /* where the run refers to it */
	struct xt_waits waits;
	struct xt_timers awaited;
	struct xt_sample *sample;
	int64_t entered;          /* its submission's */
	_Atomic uint32_t backlog; /* itself and those before it that the harvester had not taken */
	bool is_hidden;           /* as its step */
	bool may_be_polled;       /* its own event shows when it is over, even if it has a `done` timer */
	uint8_t outcome, loss, tick_count;   /* which is 0 until its timestamps have been read */
	struct xt_ticks ticks[XT_MAX_TILES]; /* one for each tile, or one for the whole */
};

/* Holds the pool. NULL without memory. */
struct xt_stream *xt_stream_create(struct xt_pool *pool, uint8_t flags);

/* A command whose fields hold nothing of use, but for the room in its arrays. NULL once the arena is full. */
struct xt_command *xt_command_take(struct xt_shelf *shelf);

/* A command and its objects pass back and forth between the launching thread's cache and the harvester's. */
static inline void xt_command_prefetch(const struct xt_command *command)
{
	xt_prefetch(command, offsetof(struct xt_command, ticks[1]));
}

/* Under the device's lock. */
void xt_command_prefetch_probe(const struct xt_command *command);

void xt_command_recycle(struct xt_shelf *shelf, struct xt_command *command);

void xt_commands_return(struct xt_shelf *shelf);

/* Under the device's lock. `is_idle` is as for a timer. */
void xt_probe_release(struct xt_pool *pool, const struct xt_probe *probe, bool is_idle);

/* Under the device's lock. The caller must not touch the command afterwards. */
void xt_command_settle(struct xt_command *command, enum xt_outcome outcome, bool is_idle);

/* One that has its timestamps, and only waited for its query, loses just its metrics. */
static inline void xt_command_lose(struct xt_command *command, enum xt_loss loss, bool is_idle)
{
	command->loss = loss;
	xt_command_settle(command, command->tick_count ? XT_TIMED : XT_LOST, is_idle);
}

/* Settles it with timestamps that the device has copied. */
void xt_command_settle_from(struct xt_command *command, const ze_kernel_timestamp_result_t *slot);

static inline enum xt_loss xt_loss_of(ze_result_t failure)
{
	return failure == ZE_RESULT_ERROR_DEVICE_LOST ? XT_LOST_DEVICE_LOST : XT_LOST_DRIVER_ERROR;
}
