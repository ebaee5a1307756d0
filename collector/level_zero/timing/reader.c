#include "collector/level_zero/timing/reader.h"

#include "collector/level_zero/metrics/metrics.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/runs.h"
#include "collector/level_zero/timing/stand_ins.h"

/* The plain query comes first, since it fills what this one copies. Packets are tiles only if they are as
 * many. */
static void read_tiles(struct xt_command *command, ze_event_handle_t event,
		       const struct xt_device_info *device)
{
	ze_kernel_timestamp_result_t packets[XT_MAX_TILES];
	uint32_t count = 0;

	if (XT_ZE(zeEventQueryTimestampsExp)(event, device->handle, &count, NULL) || count != device->tiles ||
	    count > XT_MAX_TILES || XT_ZE(zeEventQueryTimestampsExp)(event, device->handle, &count, packets))
		return;
	for (uint32_t tile = 0; tile < count; tile++)
		command->ticks[tile] =
			(struct xt_ticks){packets[tile].global.kernelStart, packets[tile].global.kernelEnd};
	command->tick_count = (uint8_t)count;
}

static ze_result_t read_event(struct xt_command *command, ze_event_handle_t event, bool is_over)
{
	const struct xt_device_info *device = &command->stream->pool->device->info;
	ze_result_t result = is_over ? ZE_RESULT_SUCCESS : xt_event_poll(event);
	ze_kernel_timestamp_result_t stamps;

	if (result != ZE_RESULT_SUCCESS)
		return result;
	result = XT_ZE(zeEventQueryKernelTimestamp)(event, &stamps);
	if (result == ZE_RESULT_NOT_READY || !xt_driver_check(XT_zeEventQueryKernelTimestamp, result))
		return result;
	command->ticks[0] = (struct xt_ticks){stamps.global.kernelStart, stamps.global.kernelEnd};
	command->tick_count = 1;
	if (device->tiles > 1 && command->pending.work.kind == XT_WORK_KERNEL)
		read_tiles(command, event, device);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t read_borrowed(struct xt_command *command, bool is_over, bool insist)
{
	struct xt_event *event = command->event;

	if (!insist && !xt_event_try_to_read(event))
		return ZE_RESULT_NOT_READY;

	ze_result_t result = read_event(command, xt_event_handle(event), is_over);

	if (!insist)
		event->is_being_read = false;
	return result;
}

/* A query ends some time after its kernel. By then the program may have seen the kernel's event, and erased
 * it or ended. */
static void read_ahead_of_query(struct xt_command *command, bool insist)
{
	const struct xt_probe *probe = &command->probe;

	if (command->tick_count || !command->may_be_polled || probe->rescue)
		return;
	if (probe->timer)
		read_event(command, probe->timer->event, false);
	else if (command->event->reader == command)
		read_borrowed(command, false, insist);
}

static bool read_probe(struct xt_command *command, unsigned flags)
{
	const struct xt_probe *probe = &command->probe;
	bool is_over = flags & XT_READ_IS_OVER, insist = flags & XT_READ_INSIST;
	ze_result_t result = ZE_RESULT_SUCCESS;

	if (probe->done && !is_over)
		result = xt_event_poll(probe->done->event);
	if (result == ZE_RESULT_NOT_READY && probe->query && flags) {
		read_ahead_of_query(command, insist);
		if (flags & XT_READ_MAY_BE_LAST && command->tick_count)
			result = xt_timer_await_briefly(probe->done) ? ZE_RESULT_SUCCESS
								     : ZE_RESULT_ERROR_UNKNOWN;
	}
	if (probe->rescue && result == ZE_RESULT_SUCCESS)
		result = xt_event_poll(probe->rescue->event);
	is_over |= probe->done != NULL;
	if (result == ZE_RESULT_SUCCESS && !probe->rescue && !command->tick_count) {
		if (!probe->timer && command->event->reader != command)
			return xt_command_lose(command, XT_LOST_EVENT_REUSED, true), true;
		result = probe->timer ? read_event(command, probe->timer->event, is_over)
				      : read_borrowed(command, is_over, insist);
	}
	if (result == ZE_RESULT_NOT_READY && is_over && probe->timer && !probe->done)
		return xt_command_lose(command, XT_LOST_BAD_TIMESTAMP, false), true;
	if (result == ZE_RESULT_NOT_READY)
		return false;
	if (result != ZE_RESULT_SUCCESS)
		return xt_command_lose(command, xt_loss_of(result), false), true;
	command->sample = probe->query ? xt_query_read(probe->query) : NULL;
	if (probe->rescue)
		xt_command_settle_from(command, xt_timer_slot(command->stream->pool, probe->rescue));
	else
		xt_command_settle(command, XT_TIMED, true);
	return true;
}

bool xt_command_read(struct xt_command *command, unsigned flags)
{
	struct xt_run *run = command->run;
	ze_result_t state = command->stands_in_for ? xt_stand_in_poll(command) : ZE_RESULT_SUCCESS;

	if (command->stream->pool->is_closed)
		return xt_command_lose(command, XT_LOST_UNFINISHED, false), true;
	if (state == ZE_RESULT_NOT_READY)
		return false;
	if (state != ZE_RESULT_SUCCESS)
		return xt_command_lose(command, xt_loss_of(state), false), true;
	if (command->probe.query) /* which the stand-in says nothing of */
		command->stands_in_for = NULL;
	if (run && run->recording->untimed)
		return xt_command_lose(command, run->recording->untimed, false), true;
	if (run && run->recording->oldest != run->recording->latest) {
		/* Collecting may settle the command and free its run. */
		struct xt_recording *recording = run->recording;
		uint64_t number = run->number;
		bool no_save_is_left = xt_runs_collect(recording);

		if (recording->untimed || number < recording->oldest->number)
			return true;
		if (!no_save_is_left)
			return false;
	}
	return read_probe(command, flags | (command->stands_in_for ? XT_READ_IS_OVER : 0));
}

bool xt_command_ends_earlier(const struct xt_command *command)
{
	return xt_command_holds_up_stream(command) && !command->probe.done &&
	       !command->stream->pool->is_closed &&
	       xt_event_poll(command->probe.timer->event) == ZE_RESULT_SUCCESS;
}

struct xt_command *xt_reader_lock(struct xt_event *event, struct xt_device **device)
{
	while (event->reader) {
		*device = event->reader_device;
		pthread_mutex_lock(&(*device)->lock);

		struct xt_command *command = event->reader;

		if (command && event->reader_device == *device)
			return command;
		pthread_mutex_unlock(&(*device)->lock);
	}
	return NULL;
}

void xt_reader_try(struct xt_event *event)
{
	struct xt_device *device;
	struct xt_command *command = xt_reader_lock(event, &device);

	if (!command)
		return;
	xt_command_read(command, XT_READ_INSIST);
	pthread_mutex_unlock(&device->lock);
}

void xt_reader_evict(struct xt_event *event, bool may_wait)
{
	struct xt_device *device;
	struct xt_command *command = xt_reader_lock(event, &device);

	if (!command)
		return;

	const struct xt_timer *done = command->probe.done;
	bool has_copy = command->probe.timer || command->probe.rescue || (command->run && command->run->save);

	if (!has_copy && !xt_command_read(command, XT_READ_INSIST) && !command->tick_count &&
	    !(may_wait && done && xt_timer_await_briefly(done) && xt_command_read(command, XT_READ_INSIST)))
		xt_command_lose(command, XT_LOST_EVENT_REUSED, false);
	event->reader = NULL;
	pthread_mutex_unlock(&device->lock);
}

/* An event of a pool must go before its pool does, and one that a recording uses must not go at all. */
bool xt_reader_adopt(struct xt_event *event)
{
	struct xt_device *device;
	struct xt_command *command = event->has_pool ? NULL : xt_reader_lock(event, &device);

	if (!command)
		return false;

	bool can_adopt = !command->run && !command->probe.timer && !command->probe.rescue &&
			 !xt_command_read(command, XT_READ_INSIST);
	struct xt_timer *adopted = can_adopt ? xt_timer_adopt(xt_event_handle(event)) : NULL;

	if (adopted) {
		command->probe.timer = adopted;
		event->reader = NULL;
	}
	pthread_mutex_unlock(&device->lock);
	return adopted;
}
