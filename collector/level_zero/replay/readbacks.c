#include "collector/level_zero/replay/readbacks.h"

#include <stdlib.h>

#include "collector/level_zero/objects/driver.h"

static bool is_saved(const struct xt_recording *recording, const struct xt_step *step)
{
	return step->is_command && !step->loss &&
	       (!step->borrows || xt_event_follows(xt_event_find(step->signal), recording->serial));
}

/* The driver reads a query's offsets from the start of their allocation, wherever they are in it, so there
 * are none. */
static bool append_copies(const struct xt_recording *recording, struct xt_save *save)
{
	ze_event_handle_t *events = malloc(recording->count * sizeof(ze_event_handle_t));
	ze_kernel_timestamp_result_t *rescued = save->slots + recording->count;
	uint32_t count = 0;
	bool ok = events;

	for (size_t i = 0; ok && i < recording->count; i++) {
		const struct xt_step *step = &recording->steps[i];

		if (!is_saved(recording, step))
			continue;
		if (step->probe.rescue) {
			save->slot_of[i] = --rescued;
			ok = XT_TRY(zeCommandListAppendMemoryCopy, save->list, rescued,
				    xt_timer_slot(recording->pool, step->probe.rescue), sizeof *rescued, NULL,
				    0, NULL);
		} else {
			save->slot_of[i] = &save->slots[count];
			events[count++] = step->borrows ? step->signal : step->probe.timer->event;
		}
	}
	ok = ok && (!count || XT_TRY(zeCommandListAppendQueryKernelTimestamps, save->list, count, events,
				     save->slots, NULL, NULL, 0, NULL));
	free(events);
	return ok && XT_TRY(zeCommandListAppendBarrier, save->list, NULL, 0, NULL);
}

static bool append_reset(const struct xt_save *save, const struct xt_timer *timer)
{
	return !timer || XT_TRY(zeCommandListAppendEventReset, save->list, timer->event);
}

static bool record(const struct xt_recording *recording, struct xt_save *save)
{
	bool ok = XT_TRY(zeCommandListAppendWaitOnEvents, save->list, 1, &recording->end->event) &&
		  (!save->slots || append_copies(recording, save));

	for (size_t i = 0; ok && i < recording->count; i++) {
		const struct xt_probe *probe = &recording->steps[i].probe;

		ok = append_reset(save, probe->timer) && append_reset(save, probe->done) &&
		     append_reset(save, probe->rescue);
	}
	return ok && append_reset(save, recording->end) &&
	       XT_TRY(zeCommandListAppendBarrier, save->list, save->done->event, 0, NULL) &&
	       XT_TRY(zeCommandListClose, save->list);
}

struct xt_save *xt_save_create(const struct xt_recording *recording, struct xt_timer_cache *timers)
{
	struct xt_pool *pool = recording->pool;
	struct xt_device *device = pool->device;
	ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
				       .commandQueueGroupOrdinal = recording->ordinal};
	bool can_copy = !xt_device_is_copy_engine(device, recording->ordinal);
	struct xt_save *save = calloc(1, sizeof *save + recording->count * sizeof *save->slot_of);

	if (!save)
		return NULL;
	save->revision = recording->revision;
	save->done = xt_timer_take(pool, timers);
	save->slots = can_copy ? xt_pool_allocate(pool, recording->count * sizeof *save->slots) : NULL;
	if (!XT_TRY(zeCommandListCreate, pool->context, device->info.handle, &desc, &save->list))
		save->list = NULL;
	if (save->done && save->list && (save->slots || !can_copy) && record(recording, save))
		return save;
	pthread_mutex_lock(&device->lock);
	xt_save_destroy(pool, save, true);
	pthread_mutex_unlock(&device->lock);
	return NULL;
}

void xt_save_destroy(struct xt_pool *pool, struct xt_save *save, bool is_idle)
{
	if (is_idle && !pool->is_closed) {
		if (save->list)
			XT_ZE(zeCommandListDestroy)(save->list);
		if (save->slots)
			XT_ZE(zeMemFree)(pool->context, save->slots);
	}
	xt_timer_release(pool, save->done, is_idle);
	free(save);
}
