#include "collector/level_zero/timing/recent.h"

#include <string.h>

#include "collector/level_zero/timing/reader.h"

/* Under the device's lock. */
static bool is_unread(const struct xt_recent_command *item)
{
	return item->command->base.pending.is_unfinished && item->command->base.pending.work.id == item->id;
}

static void read_batch(const struct xt_recent_command *items)
{
	const struct xt_recent_command *last = &items[XT_RECENT_BATCH - 1];

	if (!is_unread(last))
		return;

	bool are_over = xt_command_ends_earlier(last->command);

	for (const struct xt_recent_command *item = items; item <= last; item++)
		if (is_unread(item) &&
		    !xt_command_read(item->command,
				     are_over && item->command->base.holds_up_stream ? XT_READ_IS_OVER : 0))
			return;
}

void xt_recent_read(struct xt_recent *recent, struct xt_ze_device *device)
{
	if (!pthread_mutex_trylock(&device->base.lock)) {
		read_batch(recent->items);
		pthread_mutex_unlock(&device->base.lock);
	}
	memcpy(recent->items, recent->items + XT_RECENT_BATCH, XT_RECENT_BATCH * sizeof *recent->items);
	recent->count = XT_RECENT_BATCH;
}
