/* The last commands of an immediate list, which its own thread reads while that is slow work for the
 * harvester.
 *
 * Reading an event takes locks of the driver's that every launch takes too. Between cores that share no
 * cache, passing those back and forth costs the launching thread several times what the reading itself does.
 */
#pragma once

#include "collector/level_zero/timing/command.h"

enum { XT_RECENT_BATCH = 16 };

/* All zero is none. A command may have been settled and used again since, which its id shows. */
struct xt_recent {
	unsigned count;
	struct xt_recent_command {
		struct xt_command *command;
		uint64_t id;
	} items[2 * XT_RECENT_BATCH];
};

/* For the harvester, which has taken this long over this many commands. */
void xt_recent_note_reading(struct xt_device *device, int64_t ns, int count);

/* Reads the older half as far as it has finished, and forgets it. Never waits, not even for the device's
 * lock. */
void xt_recent_read(struct xt_recent *recent, struct xt_device *device);

/* For a command that the harvester has not been given yet. */
static inline void xt_recent_add(struct xt_recent *recent, struct xt_command *command)
{
	struct xt_device *device = command->stream->pool->device;

	if (atomic_load_explicit(&device->is_reading_cheap, memory_order_relaxed))
		return;
	recent->items[recent->count++] = (struct xt_recent_command){command, command->pending.work.id};
	if (recent->count == 2 * XT_RECENT_BATCH)
		xt_recent_read(recent, device);
}
