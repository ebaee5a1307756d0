/* A readback is a small list of the tracer's own that runs between two runs of a recording when the second is
 * submitted before the first is over. It copies the first run's timestamps aside and resets the timers, so
 * that the program never has to wait. */
#pragma once

#include "collector/level_zero/replay/recording.h"

struct xt_readback {
	struct xt_readback *next;
	ze_command_list_handle_t list;
	struct xt_timer *done;
	struct xt_slots *slots; /* NULL on a copy engine, which cannot fill them */
	uint32_t revision;
	ze_kernel_timestamp_result_t *slot_of[]; /* for each step, or NULL */
};

/* NULL if the driver refuses any part of it. */
struct xt_readback *xt_readback_create(const struct xt_recording *recording, struct xt_timer_cache *timers);

/* Under the device's lock. A readback that is not idle is left to the driver. */
void xt_readback_destroy(struct xt_pool *pool, struct xt_readback *readback, bool is_idle);
