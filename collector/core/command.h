/* One run of one device command, from its submission until the harvester has passed it on. */
#pragma once

#include "collector/core/dependencies.h"
#include "collector/core/device.h"
#include "common/prefetch.h"
#include "common/stock.h"

/* Under the lock of its device's submitters. */
struct xt_submitter {
	struct xt_stream *next;
	unsigned calls;
	int64_t since;
};

/* See overlaps.h. */
struct xt_held_commands {
	struct xt_held *first, *last;
	int64_t submitting_since; /* 0 unless a call was submitting to it during this pass */
	int64_t rest_start;       /* none of the commands that are still to be held has started before this */
};

/* A queue of one device. */
struct xt_stream {
	struct xt_device *device;
	void *owner; /* the API's */
	uint32_t number;
	uint8_t flags;
	bool is_synchronous;
	atomic_bool is_drained; /* all its work has finished, and it gets no more */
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

enum xt_read_flag {
	XT_READ_INSIST =
		1, /* also through an event that the program is using, which else counts as unfinished */
	XT_READ_IS_OVER = 2,     /* something behind the command has finished, which saves polling it */
	XT_READ_MAY_BE_LAST = 4, /* so a finished kernel is settled even if its query has not ended */
};

/* Under the device's lock: settles an unsettled command if it has finished or never can be read, and says
 * whether it did. Never waits for the device. */
typedef bool xt_read_fn(struct xt_command *command, unsigned flags);

/* It is settled once pending.is_unfinished is false. Until then it is guarded by its device's lock; from then
 * on it belongs to the harvester. */
struct xt_command {
	struct xt_pending pending;
	struct xt_command *next;
	struct xt_stream *stream;
	_Atomic uint32_t backlog; /* itself and those before it that the harvester had not taken */
	bool is_hidden;       /* it is filtered out, and timed only to tell whether it ran inside a query */
	bool holds_up_stream; /* while it is unfinished, so is everything behind it */
	uint8_t outcome, loss, tick_count;   /* which is 0 until its timestamps have been read */
	uint32_t missed_in;                  /* the harvester's last pass that polled it in vain */
	struct xt_ticks ticks[XT_MAX_TILES]; /* one for each tile, or one for the whole */
	xt_read_fn *read;
	struct xt_waits waits; /* as many as pending.wait_count */
	int64_t entered;       /* its submission's */
};

/* All that the harvester touches of a usual command that comes to it settled. The rest stays in the cache of
 * the launching thread. */
enum { XT_SETTLED_BYTES = offsetof(struct xt_command, ticks[1]) };

_Static_assert(XT_SETTLED_BYTES <= 3 * 64, "each further cache line slows a replayed kernel");

/* The device commands that a call has given rise to. */
struct xt_submission {
	struct xt_command *newest, *oldest; /* chained from the newest */
	uint64_t correlation;
	uint32_t count;
	bool holds_order_lock, activates; /* these three are for submitters.h */
	int64_t entered;
};

/* NULL without memory. */
struct xt_stream *xt_stream_create(struct xt_device *device, void *owner, uint8_t flags);

/* Whether the stream's work may get into a query. */
static inline bool xt_stream_may_be_counted(const struct xt_stream *stream)
{
	return atomic_load_explicit(&xt_kernels_are_measured, memory_order_relaxed) &&
	       !(stream->flags & XT_STREAM_COPY_ENGINE);
}

/* A command of this stream, whose other fields hold nothing of use but for the room in its arrays. NULL once
 * the arena is full. */
struct xt_command *xt_command_take(struct xt_stock_cache caches[XT_API_COUNT], struct xt_stream *stream);

void xt_command_recycle(struct xt_stock_cache caches[XT_API_COUNT], struct xt_command *command);

void xt_commands_return(struct xt_stock_cache caches[XT_API_COUNT]);

/* Under the device's lock. The caller must not touch the command afterwards. */
static inline void xt_command_mark_settled(struct xt_command *command, enum xt_outcome outcome)
{
	command->outcome = outcome;
	atomic_store_explicit(&command->pending.is_unfinished, false, memory_order_release);
}
