#include "collector/level_zero/timing/recent.h"

#include <string.h>

#include "collector/level_zero/timing/reader.h"

/* A command takes the harvester about 300 ns beside a near core, and 500 to 1,500 beside a far one. */
enum { SLOW_NS = 400, SLOWEST_NS = 2 * SLOW_NS, REMEMBERED_COMMANDS = 256 };

void xt_recent_note_reading(struct xt_device *device, int64_t ns, int count)
{
	int64_t most = (int64_t)SLOWEST_NS * count; /* the harvester may have been preempted */

	device->reading_ns += ((ns < most ? ns : most) - device->reading_ns * count) / REMEMBERED_COMMANDS;
	if (device->is_reading_cheap != (device->reading_ns < SLOW_NS))
		device->is_reading_cheap = device->reading_ns < SLOW_NS;
}

/* Under the device's lock. */
static bool is_unread(const struct xt_recent_command *item)
{
	return item->command->pending.is_unfinished && item->command->pending.work.id == item->id;
}

static void read_batch(const struct xt_recent_command *items)
{
	const struct xt_recent_command *last = &items[XT_RECENT_BATCH - 1];

	if (!is_unread(last))
		return;

	bool are_over = xt_command_ends_earlier(last->command);

	for (const struct xt_recent_command *item = items; item <= last; item++)
		if (is_unread(item) &&
		    !xt_command_read(item->command, are_over && xt_command_holds_up_stream(item->command)
							    ? XT_READ_IS_OVER
							    : 0))
			return;
}

void xt_recent_read(struct xt_recent *recent, struct xt_device *device)
{
	if (!pthread_mutex_trylock(&device->lock)) {
		read_batch(recent->items);
		pthread_mutex_unlock(&device->lock);
	}
	memcpy(recent->items, recent->items + XT_RECENT_BATCH, XT_RECENT_BATCH * sizeof *recent->items);
	recent->count = XT_RECENT_BATCH;
}
