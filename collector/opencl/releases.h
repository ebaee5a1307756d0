/* Gives up our references to the events of settled commands.
 *
 * Destroying an event takes its queue's lock, which the driver holds throughout each enqueue, and for as long
 * as a call waits for the queue. So an enqueue, which needs that lock anyway, destroys them. The driver also
 * yields the processor for each one unless the queue has finished, so up to a limit they are kept for the
 * enqueue that follows a wait. The harvester does it only for a queue that has ended, or whose enqueues have
 * lately done none.
 */
#pragma once

#include "collector/core/call.h"
#include "collector/opencl/devices.h"
#include "collector/opencl/turns.h"
#include "common/stock.h"

/* One for each queue, in memory that is never freed. */
struct xt_cl_releases {
	struct xt_turns turns;
	atomic_bool was_awaited; /* since the last enqueue */
	atomic_bool is_served;   /* an enqueue has lately taken some */
	atomic_int spent_count;  /* as of the harvester's last pass, less those taken since */
	struct xt_stock spent;

	/* The harvester's own. */
	struct xt_stock_cache settled;
	int newly_settled;
	struct xt_cl_releases *next;
	bool is_listed;
	bool has_ended; /* the program has let go of the queue, which our events keep alive */
};

/* The harvester's. The last follows each pass. */
void xt_cl_release_later(struct xt_cl_device *device, struct xt_cl_releases *queue, cl_event event);
void xt_cl_release_ended(struct xt_stream *stream);
void xt_cl_release_events(struct xt_device *base, bool is_thorough);

/* For a call that may leave the queue finished. */
static inline void xt_cl_release_next(struct xt_cl_releases *queue)
{
	atomic_store_explicit(&queue->was_awaited, true, memory_order_relaxed);
}

/* Right before an enqueue of the program's. */
void xt_cl_release_some(struct xt_call *call, struct xt_cl_releases *queue);
