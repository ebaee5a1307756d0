/* The last commands of an immediate list, which its own thread reads unless that is left to the harvester;
 * see core/reading.h. */
#pragma once

#include "collector/level_zero/objects/lists.h"
#include "collector/level_zero/timing/command.h"
#include "common/inlining.h"

/* Reads the older half as far as it has finished, and forgets it. Never waits, not even for the device's
 * lock. */
void xt_recent_read(struct xt_recent *recent, struct xt_ze_device *device);

/* For a command that the harvester has not been given yet. */
static inline void xt_recent_add(struct xt_recent *recent, struct xt_ze_command *command)
{
	struct xt_ze_device *device = command->pool->device;

	if (atomic_load_explicit(&device->base.reading.is_left_to_harvester, memory_order_relaxed))
		return;
	if (XT_SELDOM(recent->to_skip)) {
		recent->to_skip--;
		return;
	}
	recent->items[recent->count++] = (struct xt_recent_command){command, command->base.pending.work.id};
	if (XT_SELDOM(recent->count == 2 * XT_RECENT_BATCH))
		xt_recent_read(recent, device);
}
