#include "collector/level_zero/timing/timestamp_copies.h"

#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/reader.h"
#include "collector/level_zero/timing/stand_ins.h"

/* For each one, the driver keeps 64 KiB of device memory until the list is reset or destroyed. */
enum { MAX_IMMEDIATE_COPIES = 4096 };

/* It takes the place of the step that erases them in the order of things, and never waits for the event
 * itself, which could hang. If that place is too early, the copy does not pass for timestamps, and the
 * command counts as lost. Only a full barrier keeps a card's other tile from erasing its part before the copy
 * has read it. */
bool xt_timestamp_copy_append(struct xt_list *list, const struct xt_step *step, struct xt_timer *copied)
{
	ze_command_list_handle_t handle = xt_list_handle(list);
	ze_kernel_timestamp_result_t *slot = xt_timer_slot(list->pool, copied);
	ze_event_handle_t event = step->signal;

	if (slot)
		memset(slot, 0, sizeof *slot);
	return slot && XT_TRY(zeCommandListAppendBarrier, handle, NULL, 0, NULL) &&
	       XT_TRY(zeCommandListAppendQueryKernelTimestamps, handle, 1, &event, slot, NULL, NULL,
		      step->wait_count, step->waits) &&
	       XT_TRY(zeCommandListAppendBarrier, handle, copied->event, 0, NULL);
}

bool xt_list_can_copy_timestamps(const struct xt_list *list)
{
	return list->pool && !list->is_copy_engine && !list->next_is_mutable;
}

/* Under the device's lock. The timers of a run are the recording's, which may reset them before the copy is
 * over. */
static void read_from_copy(struct xt_ze_command *command, struct xt_timer *copied)
{
	if (command->place.run) {
		*command->place.slot = NULL;
		command->place = (struct xt_run_place){0};
		command->base.read = xt_probe_read;
		command->probe = (struct xt_probe){0};
	}
	command->probe.copied = copied;
}

/* The driver's copy waits for a counter-based event, which must not tie this list to another. */
void xt_timestamps_protect(struct xt_list *list, const struct xt_step *step, struct xt_event *event)
{
	struct xt_ze_device *device;
	struct xt_ze_command *command = xt_event_lock_command(event, &device);
	struct xt_timer *copied = NULL;

	if (!command)
		return;
	if (!command->probe.timer && !command->probe.copied && !xt_command_read(command, XT_READ_INSIST) &&
	    xt_list_can_copy_timestamps(list) && command->pool == list->pool &&
	    (command->base.stream == list->stream || !xt_event_is_counter(event)) &&
	    list->timestamp_copies < MAX_IMMEDIATE_COPIES)
		copied = xt_timer_take(list->pool, &list->timers);
	if (copied)
		read_from_copy(command, copied);
	pthread_mutex_unlock(&device->base.lock);
	if (!copied)
		return;
	list->timestamp_copies++;
	xt_stand_ins_end_for(step); /* the copy waits for the program's own events */
	if (!xt_timestamp_copy_append(list, step, copied) &&
	    (command = xt_event_lock_command(event, &device))) {
		xt_command_lose(command, XT_LOST_DRIVER_ERROR, false);
		pthread_mutex_unlock(&device->base.lock);
	}
}
