#include "collector/level_zero/replay/retirement.h"

#include <stdlib.h>

#include "collector/level_zero/replay/runs.h"

/* A list that is reset may never show that its last run reached its end. */
enum { PASSES_TO_WAIT = 100 };

static void destroy(struct xt_recording *recording, bool is_idle)
{
	for (size_t i = 0; i < recording->count; i++) {
		if (recording->pool)
			xt_probe_release(recording->pool, &recording->steps[i].probe, is_idle);
		free(recording->steps[i].waits);
	}
	xt_timer_release(recording->pool, recording->end, is_idle);
	xt_runs_free(recording, is_idle);
	xt_pool_release(recording->pool);
	free(recording->steps);
	free(recording->mutables);
	free(recording);
}

/* Its end does not show which run reached it. But the program has let go of the list, which it may do only
 * when its own commands are over, and the tracer's few behind those have had the passes since. */
static bool has_ended_untimed(const struct xt_recording *recording)
{
	return recording->untimed == XT_LOST_REPLAY_OVERLAP && !recording->pool->is_closed &&
	       recording->end && xt_event_poll(recording->end->event) == ZE_RESULT_SUCCESS;
}

/* Under the device's lock. */
static bool try_to_destroy(struct xt_recording *recording)
{
	if (!xt_runs_read(recording))
		return false;

	bool is_idle = xt_runs_have_ended(recording);

	if (!is_idle && !recording->pool->is_closed && recording->passes_waited++ < PASSES_TO_WAIT)
		return false;
	destroy(recording, is_idle || has_ended_untimed(recording));
	return true;
}

void xt_recording_release(struct xt_recording *recording)
{
	if (!recording || --recording->holders)
		return;
	if (!recording->pool) {
		destroy(recording, true);
		return;
	}

	struct xt_ze_device *device = recording->pool->device;

	pthread_mutex_lock(&device->base.lock);
	if (!try_to_destroy(recording)) {
		recording->next_retired = device->retired;
		device->retired = recording;
	}
	pthread_mutex_unlock(&device->base.lock);
}

void xt_recordings_reap(struct xt_ze_device *device)
{
	pthread_mutex_lock(&device->base.lock);
	for (struct xt_recording **link = &device->retired, *recording; (recording = *link);) {
		struct xt_recording *next = recording->next_retired;

		if (try_to_destroy(recording))
			*link = next;
		else
			link = &recording->next_retired;
	}
	pthread_mutex_unlock(&device->base.lock);
}
