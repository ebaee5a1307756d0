#include "collector/level_zero/replay/readbacks.h"

#include <stdlib.h>

#include "collector/level_zero/objects/driver.h"

static bool is_read_back(const struct xt_recording *recording, const struct xt_step *step)
{
	return step->is_command && !step->loss &&
	       (!step->borrows || xt_event_follows(xt_event_find(step->signal), recording->serial));
}

/* The driver reads a query's offsets from the start of their allocation, wherever they are in it, so there
 * are none. */
static bool append_copies(const struct xt_recording *recording, struct xt_readback *readback)
{
	ze_event_handle_t *events = malloc(recording->count * sizeof(ze_event_handle_t));
	ze_kernel_timestamp_result_t *copied = readback->slots->items + recording->count;
	uint32_t count = 0;
	bool ok = events;

	for (size_t i = 0; ok && i < recording->count; i++) {
		const struct xt_step *step = &recording->steps[i];

		if (!is_read_back(recording, step))
			continue;
		if (step->probe.copied) {
			readback->slot_of[i] = --copied;
			ok = XT_TRY(zeCommandListAppendMemoryCopy, readback->list, copied,
				    xt_timer_slot(recording->pool, step->probe.copied), sizeof *copied, NULL,
				    0, NULL);
		} else {
			readback->slot_of[i] = &readback->slots->items[count];
			events[count++] = step->borrows ? step->signal : step->probe.timer->event;
		}
	}
	ok = ok && (!count || XT_TRY(zeCommandListAppendQueryKernelTimestamps, readback->list, count, events,
				     readback->slots->items, NULL, NULL, 0, NULL));
	free(events);
	return ok && XT_TRY(zeCommandListAppendBarrier, readback->list, NULL, 0, NULL);
}

static bool append_reset(const struct xt_readback *readback, const struct xt_timer *timer)
{
	return !timer || XT_TRY(zeCommandListAppendEventReset, readback->list, timer->event);
}

static bool record(const struct xt_recording *recording, struct xt_readback *readback)
{
	bool ok = XT_TRY(zeCommandListAppendWaitOnEvents, readback->list, 1, &recording->end->event) &&
		  (!readback->slots || append_copies(recording, readback));

	for (size_t i = 0; ok && i < recording->count; i++) {
		const struct xt_probe *probe = &recording->steps[i].probe;

		ok = append_reset(readback, probe->timer) && append_reset(readback, probe->done) &&
		     append_reset(readback, probe->copied);
	}
	return ok && append_reset(readback, recording->end) &&
	       XT_TRY(zeCommandListAppendBarrier, readback->list, readback->done->event, 0, NULL) &&
	       XT_TRY(zeCommandListClose, readback->list);
}

struct xt_readback *xt_readback_create(const struct xt_recording *recording, struct xt_timer_cache *timers)
{
	struct xt_pool *pool = recording->pool;
	struct xt_ze_device *device = pool->device;
	ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
				       .commandQueueGroupOrdinal = recording->ordinal};
	bool can_copy = !xt_ze_device_is_copy_engine(device, recording->ordinal);
	struct xt_readback *readback =
		calloc(1, sizeof *readback + recording->count * sizeof *readback->slot_of);

	if (!readback)
		return NULL;
	readback->revision = recording->revision;
	readback->done = xt_timer_take(pool, timers);
	readback->slots = can_copy ? xt_slots_take(pool, recording->count) : NULL;
	if (!XT_TRY(zeCommandListCreate, pool->context, device->info.handle, &desc, &readback->list))
		readback->list = NULL;
	if (readback->done && readback->list && (readback->slots || !can_copy) && record(recording, readback))
		return readback;
	pthread_mutex_lock(&device->base.lock);
	xt_readback_destroy(pool, readback, true);
	pthread_mutex_unlock(&device->base.lock);
	return NULL;
}

void xt_readback_destroy(struct xt_pool *pool, struct xt_readback *readback, bool is_idle)
{
	if (is_idle && !pool->is_closed) {
		if (readback->list)
			XT_ZE(zeCommandListDestroy)(readback->list);
		if (readback->slots)
			xt_slots_give_back(pool, readback->slots);
	} else {
		free(readback->slots);
	}
	xt_timer_release(pool, readback->done, is_idle);
	free(readback);
}
