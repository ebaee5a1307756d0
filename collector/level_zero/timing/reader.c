#include "collector/level_zero/timing/reader.h"

#include "collector/level_zero/objects/driver.h"
#include "common/inlining.h"

/* The plain query comes first, since it fills what this one copies. Packets are tiles only if they are as
 * many. */
static XT_APART void read_tiles(struct xt_ze_command *command, ze_event_handle_t event,
				const struct xt_device_info *device)
{
	ze_kernel_timestamp_result_t packets[XT_MAX_TILES];
	uint32_t count = 0;

	if (XT_ZE(zeEventQueryTimestampsExp)(event, device->handle, &count, NULL) || count != device->tiles ||
	    count > XT_MAX_TILES || XT_ZE(zeEventQueryTimestampsExp)(event, device->handle, &count, packets))
		return;
	for (uint32_t tile = 0; tile < count; tile++)
		command->base.ticks[tile] =
			(struct xt_ticks){packets[tile].global.kernelStart, packets[tile].global.kernelEnd};
	command->base.tick_count = (uint8_t)count;
}

static ze_result_t read_event(struct xt_ze_command *command, ze_event_handle_t event, bool is_over)
{
	const struct xt_device_info *device = &command->pool->device->info;
	ze_result_t result = is_over ? ZE_RESULT_SUCCESS : xt_event_poll(event);
	ze_kernel_timestamp_result_t stamps;

	if (result != ZE_RESULT_SUCCESS)
		return result;
	result = XT_ZE(zeEventQueryKernelTimestamp)(event, &stamps);
	if (result == ZE_RESULT_NOT_READY || !xt_driver_check(XT_zeEventQueryKernelTimestamp, result))
		return result;
	command->base.ticks[0] = (struct xt_ticks){stamps.global.kernelStart, stamps.global.kernelEnd};
	command->base.tick_count = 1;
	if (device->tiles > 1 && command->base.pending.work.kind == XT_WORK_KERNEL)
		read_tiles(command, event, device);
	return ZE_RESULT_SUCCESS;
}

/* One plain kernel on one tile writes its start and then its end, once. Others' times are put together from
 * several such pairs, and so could differ from the last run's before they are whole. */
static bool writes_one_pair(const struct xt_ze_command *command)
{
	const struct xt_work *work = &command->base.pending.work;

	return work->kind == XT_WORK_KERNEL && !work->launch.batch &&
	       command->pool->device->info.tiles == 1 &&
	       xt_timer_scope(command->probe.timer) == XT_SCOPE_NONE && !command->probe.done &&
	       !command->event;
}

static ze_result_t read_timer(struct xt_ze_command *command, bool is_over)
{
	struct xt_timer *timer = command->probe.timer;
	const struct xt_ticks *ticks = command->base.ticks;
	ze_result_t result =
		read_event(command, timer->event, is_over || (timer->is_unreset && command->place.run));

	if (result != ZE_RESULT_SUCCESS)
		return result;
	if (timer->is_unreset && (ticks->start == timer->known.start || ticks->end == timer->known.end)) {
		command->base.tick_count = 0;
		return ZE_RESULT_NOT_READY;
	}
	timer->known = (struct xt_ticks){ticks->start, ticks->end};
	timer->times_are_known = !command->place.run || writes_one_pair(command);
	return result;
}

static XT_APART ze_result_t read_borrowed(struct xt_ze_command *command, bool is_over, bool insist)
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
static XT_RARE void read_ahead_of_query(struct xt_ze_command *command, bool insist)
{
	const struct xt_probe *probe = &command->probe;

	if (command->base.tick_count || !command->may_be_polled || probe->copied)
		return;
	if (probe->timer)
		read_timer(command, false);
	else if (command->event->command == command)
		read_borrowed(command, false, insist);
}

XT_ONE_PIECE bool xt_probe_read(struct xt_command *base, unsigned flags)
{
	struct xt_ze_command *command = xt_ze_command_of(base);
	const struct xt_probe *probe = &command->probe;
	bool is_over = flags & XT_READ_IS_OVER, insist = flags & XT_READ_INSIST;
	ze_result_t result = ZE_RESULT_SUCCESS;

	if (command->pool->is_closed)
		return xt_command_lose(command, XT_LOST_UNFINISHED, false), true;
	if (XT_SELDOM(probe->done) && !is_over)
		result = xt_event_poll(probe->done->event);
	if (result == ZE_RESULT_NOT_READY && probe->query && flags) {
		read_ahead_of_query(command, insist);
		if (flags & XT_READ_MAY_BE_LAST && command->base.tick_count)
			result = xt_timer_await_briefly(probe->done) ? ZE_RESULT_SUCCESS
								     : ZE_RESULT_ERROR_UNKNOWN;
	}
	if (XT_SELDOM(probe->copied) && result == ZE_RESULT_SUCCESS)
		result = xt_event_poll(probe->copied->event);
	is_over |= probe->done != NULL;
	if (result == ZE_RESULT_SUCCESS && !probe->copied && !command->base.tick_count) {
		if (!probe->timer && command->event->command != command)
			return xt_command_lose(command, XT_LOST_EVENT_REUSED, true), true;
		result = XT_USUALLY(probe->timer) ? read_timer(command, is_over)
						  : read_borrowed(command, is_over, insist);
	}
	if (result == ZE_RESULT_NOT_READY && is_over && probe->timer && !probe->done)
		return xt_command_lose(command, XT_LOST_BAD_TIMESTAMP, false), true;
	if (result == ZE_RESULT_NOT_READY)
		return false;
	if (result != ZE_RESULT_SUCCESS)
		return xt_command_lose(command, xt_loss_of(result), false), true;
	command->sample = XT_SELDOM(probe->query) ? command->pool->query_ops->read(probe->query) : NULL;
	if (XT_SELDOM(probe->copied))
		xt_command_settle_from(command, xt_timer_slot(command->pool, probe->copied));
	else
		xt_command_settle(command, XT_TIMED, true);
	return true;
}

bool xt_command_ends_earlier(const struct xt_ze_command *command)
{
	return command->base.holds_up_stream && !command->pool->is_closed &&
	       xt_event_poll((command->probe.done ?: command->probe.timer)->event) == ZE_RESULT_SUCCESS;
}

struct xt_ze_command *xt_event_lock_command(struct xt_event *event, struct xt_ze_device **device)
{
	while (event->command) {
		*device = event->command_device;
		pthread_mutex_lock(&(*device)->base.lock);

		struct xt_ze_command *command = event->command;

		if (command && event->command_device == *device)
			return command;
		pthread_mutex_unlock(&(*device)->base.lock);
	}
	return NULL;
}

void xt_event_read_command(struct xt_event *event)
{
	struct xt_ze_device *device;
	struct xt_ze_command *command = xt_event_lock_command(event, &device);

	if (!command)
		return;
	xt_command_read(command, XT_READ_INSIST);
	pthread_mutex_unlock(&device->base.lock);
}

void xt_event_detach_command(struct xt_event *event, bool may_wait)
{
	/* Its command then has that timer, and nothing need be read. */
	if (event->kept_timer) {
		atomic_store_explicit(&event->command, NULL, memory_order_release);
		return;
	}

	struct xt_ze_device *device;
	struct xt_ze_command *command = xt_event_lock_command(event, &device);

	if (!command)
		return;

	const struct xt_timer *done = command->probe.done;
	bool has_copy = command->probe.timer || command->probe.copied ||
			(command->place.run && *command->place.readback);

	if (!has_copy && !xt_command_read(command, XT_READ_INSIST) && !command->base.tick_count &&
	    !(may_wait && done && xt_timer_await_briefly(done) && xt_command_read(command, XT_READ_INSIST)))
		xt_command_lose(command, XT_LOST_EVENT_REUSED, false);
	event->command = NULL;
	pthread_mutex_unlock(&device->base.lock);
}

/* An event of a pool must go before its pool does, and one that a recording uses must not go at all. */
bool xt_event_leave_to_command(struct xt_event *event)
{
	struct xt_ze_device *device;
	struct xt_ze_command *command = event->has_pool ? NULL : xt_event_lock_command(event, &device);

	if (!command)
		return false;

	bool can_adopt = !command->place.run && !command->probe.timer && !command->probe.copied &&
			 !xt_command_read(command, XT_READ_INSIST);
	struct xt_timer *adopted = can_adopt ? xt_timer_adopt(xt_event_handle(event)) : NULL;

	if (adopted) {
		command->probe.timer = adopted;
		event->command = NULL;
	}
	pthread_mutex_unlock(&device->base.lock);
	return adopted;
}
