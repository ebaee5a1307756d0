#include "collector/level_zero/replay/recording.h"

#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/timestamp_copies.h"
#include "common/grow.h"
#include "common/inlining.h"
#include "common/process_state.h"

static _Atomic uint64_t last_serial XT_PROCESS_STATE;

XT_RARE struct xt_recording *xt_recording_create(struct xt_pool *pool, uint32_t ordinal)
{
	struct xt_recording *recording = malloc(sizeof *recording);

	if (recording)
		*recording = (struct xt_recording){.pool = xt_pool_hold(pool),
						   .ordinal = ordinal,
						   .serial = ++last_serial,
						   .holders = 1};
	return recording;
}

XT_RARE bool xt_recording_add(struct xt_recording *recording, const struct xt_step *step)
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

/* The step whose timestamps this event would hold if the recording ran as it is now, or NULL. */
static struct xt_step *find_borrower(struct xt_recording *recording, const struct xt_event *event)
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

static void copy_borrowed(struct xt_list *list, struct xt_recording *recording, const struct xt_step *step,
			  const struct xt_event *event)
{
	struct xt_step *borrower = find_borrower(recording, event);

	if (!borrower || borrower->loss)
		return;
	/* On a graph's branch, this step may be the one that joins the capture, and what came before it would
	 * run at once. */
	if (xt_list_can_copy_timestamps(list) && (!list->is_immediate || list->began_capture))
		borrower->probe.copied = xt_timer_take(list->pool, &list->timers);
	if (!borrower->probe.copied || !xt_timestamp_copy_append(list, step, borrower->probe.copied))
		borrower->loss = XT_LOST_EVENT_REUSED;
}

XT_RARE void xt_recording_protect_timestamps(struct xt_recording *recording, struct xt_list *list,
					     const struct xt_step *step, struct xt_event *event)
{
	pthread_mutex_lock(&recording->append_lock);
	copy_borrowed(list, recording, step, event);
	pthread_mutex_unlock(&recording->append_lock);
	/* A counter-based event lets go of its timestamps as soon as the next signal is appended. */
	if (xt_event_is_counter(event))
		xt_event_detach_command(event, false);
}

void xt_recording_end(struct xt_recording *recording, struct xt_list *list)
{
	if (!recording || !recording->has_commands || recording->end || recording->pool != list->pool)
		return;

	struct xt_timer *end = xt_timer_take(list->pool, &list->timers);

	xt_timers_return(list->pool, &list->timers);
	if (end && xt_list_signal_behind(list, true, end->event) == ZE_RESULT_SUCCESS)
		recording->end = end;
}
