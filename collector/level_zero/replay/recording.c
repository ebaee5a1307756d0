#include "collector/level_zero/replay/recording.h"

#include "collector/level_zero/replay/runs.h"
#include "common/grow.h"
#include "common/process_state.h"

/* A list that is reset may never show that its last run reached its end. */
enum { PASSES_TO_WAIT = 100 };

static _Atomic uint64_t last_serial XT_PROCESS_STATE;

struct xt_recording *xt_recording_create(struct xt_pool *pool, uint32_t ordinal)
{
	struct xt_recording *recording = malloc(sizeof *recording);

	if (recording)
		*recording = (struct xt_recording){.pool = xt_pool_hold(pool),
						   .ordinal = ordinal,
						   .serial = ++last_serial,
						   .holders = 1};
	return recording;
}

bool xt_recording_add(struct xt_recording *recording, const struct xt_step *step)
{
	struct xt_event *borrowed = step->borrows ? xt_event_find(step->signal) : NULL;
	size_t waits_size = step->wait_count * sizeof(ze_event_handle_t);
	ze_event_handle_t *waits = waits_size ? malloc(waits_size) : NULL;

	pthread_mutex_lock(&recording->append_lock);

	bool has_room = XT_GROW(recording->steps, recording->capacity, recording->count + 1);

	if (has_room) {
		struct xt_step *copy = &recording->steps[recording->count++];

		*copy = *step;
		copy->waits = waits ? memcpy(waits, step->waits, waits_size) : NULL;
		copy->wait_count = waits ? step->wait_count : 0;
		recording->has_commands |= step->is_command && recording->pool;
	} else {
		free(waits);
	}
	pthread_mutex_unlock(&recording->append_lock);
	if (borrowed && borrowed->last_recording < recording->serial)
		borrowed->last_recording = recording->serial;
	return has_room;
}

struct xt_step *xt_recording_find_borrower(struct xt_recording *recording, const struct xt_event *event)
{
	if (event->last_recording < recording->serial)
		return NULL;
	for (size_t i = recording->count; i--;) {
		struct xt_step *step = &recording->steps[i];

		if (step->signal == xt_event_handle(event))
			return step->borrows ? step : NULL;
	}
	return NULL;
}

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

/* Under the device's lock. */
static bool try_to_destroy(struct xt_recording *recording)
{
	if (!xt_runs_read(recording))
		return false;

	bool is_idle = xt_runs_have_ended(recording);

	if (!is_idle && !recording->untimed && !recording->pool->is_closed &&
	    recording->passes_waited++ < PASSES_TO_WAIT)
		return false;
	destroy(recording, is_idle);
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

	struct xt_device *device = recording->pool->device;

	pthread_mutex_lock(&device->lock);
	if (!try_to_destroy(recording)) {
		recording->next_retired = device->retired;
		device->retired = recording;
	}
	pthread_mutex_unlock(&device->lock);
}

void xt_recordings_reap(struct xt_device *device)
{
	pthread_mutex_lock(&device->lock);
	for (struct xt_recording **link = &device->retired, *recording; (recording = *link);) {
		struct xt_recording *next = recording->next_retired;

		if (try_to_destroy(recording))
			*link = next;
		else
			link = &recording->next_retired;
	}
	pthread_mutex_unlock(&device->lock);
}
