/* Gives up our references to the events of settled commands.
 *
 * Destroying an event takes its queue's lock, which the driver holds for as long as a call waits for the
 * queue. So the harvester leaves the events of such a queue for a later pass. */
#pragma once

#include "collector/opencl/devices.h"
#include "collector/opencl/turns.h"

/* One for each queue, in memory that is never freed. */
struct xt_cl_releases {
	struct xt_turns turns;
	atomic_uint put_off; /* events that the harvester has had to leave */
};

/* The harvester's. The second follows each pass. */
void xt_cl_release_later(struct xt_cl_device *device, struct xt_cl_releases *queue, cl_event event);
void xt_cl_release_events(struct xt_device *base, bool is_thorough);

/* Around a call of the program's that may wait for the queue. */
void xt_cl_begin_waiting(struct xt_cl_releases *queue);
void xt_cl_end_waiting(struct xt_cl_releases *queue);
