#include "collector/level_zero/timing/timestamp_copies.h"

#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/runs.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"

/* For each one, the driver keeps 64 KiB of device memory until the list is reset or destroyed. */
enum { MAX_IMMEDIATE_RESCUES = 4096 };

/* It takes the eraser's place in the order of things, and never waits for the event itself, which could hang.
 * If that place is too early, the copy does not pass for timestamps, and the command counts as lost. Only a
 * full barrier keeps a card's other tile from erasing its part before the copy has read it. */
static bool append_copy(struct xt_list *list, const struct xt_step *step, struct xt_timer *rescue)
{
	ze_command_list_handle_t handle = xt_list_handle(list);
	ze_kernel_timestamp_result_t *slot = xt_timer_slot(list->pool, rescue);
	ze_event_handle_t event = step->signal;

	if (slot)
		memset(slot, 0, sizeof *slot);
	return slot && XT_TRY(zeCommandListAppendBarrier, handle, NULL, 0, NULL) &&
	       XT_TRY(zeCommandListAppendQueryKernelTimestamps, handle, 1, &event, slot, NULL, NULL,
		      step->wait_count, step->waits) &&
	       XT_TRY(zeCommandListAppendBarrier, handle, rescue->event, 0, NULL);
}

static bool can_copy(const struct xt_list *list)
{
	return list->pool && !list->is_copy_engine && !list->next_is_mutable;
}

static void rescue_recorded(struct xt_list *list, struct xt_recording *recording, const struct xt_step *step,
			    const struct xt_event *event)
{
	struct xt_step *borrower = xt_recording_find_borrower(recording, event);

	if (!borrower || borrower->loss)
		return;
	/* On a graph's branch, this step may be the one that joins the capture, and what came before it would
	 * run at once. */
	if (can_copy(list) && (!list->is_immediate || list->began_capture))
		borrower->probe.rescue = xt_timer_take(list->pool, &list->timers);
	if (!borrower->probe.rescue || !append_copy(list, step, borrower->probe.rescue))
		borrower->loss = XT_LOST_EVENT_REUSED;
}

/* Under the device's lock. The timers of a run are the recording's, which may reset them before the rescue is
 * over. */
static void hand_over(struct xt_command *command, struct xt_timer *rescue)
{
	if (command->run) {
		*command->in_run = NULL;
		command->run = NULL;
		command->probe = (struct xt_probe){0};
	}
	command->probe.rescue = rescue;
}

/* The driver's copy waits for a counter-based event, which must not tie this list to another. */
static void rescue_running(struct xt_list *list, const struct xt_step *step, struct xt_event *event)
{
	struct xt_device *device;
	struct xt_command *command = xt_reader_lock(event, &device);
	struct xt_timer *rescue = NULL;

	if (!command)
		return;
	if (!command->probe.timer && !command->probe.rescue && !xt_command_read(command, XT_READ_INSIST) &&
	    can_copy(list) && command->stream->pool == list->pool &&
	    (command->stream == list->stream || !xt_event_is_counter(event)) &&
	    list->rescues < MAX_IMMEDIATE_RESCUES)
		rescue = xt_timer_take(list->pool, &list->timers);
	if (rescue)
		hand_over(command, rescue);
	pthread_mutex_unlock(&device->lock);
	if (!rescue)
		return;
	list->rescues++;
	xt_stand_ins_end_for(step); /* the copy waits for the program's own events */
	if (!append_copy(list, step, rescue) && (command = xt_reader_lock(event, &device))) {
		xt_command_lose(command, XT_LOST_DRIVER_ERROR, false);
		pthread_mutex_unlock(&device->lock);
	}
}

void xt_rescue(struct xt_list *list, struct xt_recording *recording, const struct xt_step *step,
	       struct xt_event *event)
{
	if (recording) {
		pthread_mutex_lock(&recording->append_lock);
		rescue_recorded(list, recording, step, event);
		pthread_mutex_unlock(&recording->append_lock);
	}
	/* A counter-based event lets go of its timestamps as soon as the next signal is appended. */
	if (recording && xt_event_is_counter(event))
		xt_reader_evict(event, false);
	if (!recording)
		rescue_running(list, step, event);
}
