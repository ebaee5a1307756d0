#include "collector/level_zero/timing/recent.h"

#include <string.h>

#include "collector/core/pageable.h"
#include "collector/level_zero/timing/reader.h"
#include "common/inlining.h"
#include "common/stamp.h"

enum { SKIPPED_WHEN_AHEAD = 32 * XT_RECENT_BATCH };

/* Under the device's lock. */
static bool is_unread(const struct xt_recent_command *item)
{
	return item->command->base.pending.is_unfinished && item->command->base.pending.work.id == item->id;
}

/* Returns how many it has read. */
static int read_batch(const struct xt_recent_command *items)
{
	const struct xt_recent_command *last = &items[XT_RECENT_BATCH - 1];
	int count = 0;

	if (!is_unread(last) || !xt_own_polls_begin())
		return 0;

	bool are_over = xt_command_ends_earlier(last->command);

	for (const struct xt_recent_command *item = items; item <= last; item++) {
		if (!is_unread(item))
			continue;
		if (!xt_command_read(item->command,
				     are_over && item->command->base.holds_up_stream ? XT_READ_IS_OVER : 0))
			break;
		count++;
	}
	xt_own_polls_end();
	return count;
}

XT_APART void xt_recent_read(struct xt_recent *recent, struct xt_ze_device *device)
{
	if (!pthread_mutex_trylock(&device->base.lock)) {
		int64_t start = xt_stamp();
		int count = read_batch(recent->items);

		/* A thread that is ahead of its device has time to spare, and would only poll in vain. */
		if (is_unread(&recent->items[0]))
			recent->to_skip = SKIPPED_WHEN_AHEAD;
		xt_reading_note(&device->base.reading, XT_READ_BY_SUBMITTER, xt_stamp() - start, count);
		pthread_mutex_unlock(&device->base.lock);
	}
	memcpy(recent->items, recent->items + XT_RECENT_BATCH, XT_RECENT_BATCH * sizeof *recent->items);
	recent->count = XT_RECENT_BATCH;
}
