/* Appends that order other commands or read the time. */
#include "event.h"
#include "list.h"

/* With wait events a barrier waits for those alone, which is all that the specification promises. */
static ze_result_t append_barrier(ze_command_list_handle_t handle, struct sim_sync sync)
{
	SIM_GET(list, list, handle);
	struct sim_command command = {
		.action = SIM_BARRIER, .after_earlier = sync.wait_count == 0, .before_later = true};

	return sim_list_append(list, &command, sync);
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
				       uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_barrier(list, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendMemoryRangesBarrier(ze_command_list_handle_t list, uint32_t range_count,
						   const size_t *sizes, const void **ranges,
						   ze_event_handle_t signal, uint32_t wait_count,
						   ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_barrier(list, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t handle, uint32_t count,
					    ze_event_handle_t *events)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	return sim_list_append(list, &(struct sim_command){.action = SIM_MARK},
			       SIM_SYNC(NULL, count, events));
}

/* The real driver writes a plain event at once, and drains the engine first only to flush caches or for
 * timestamps. */
static struct sim_command event_write(enum sim_action action, const struct sim_event *event)
{
	return (struct sim_command){.action = action,
				    .after_earlier = event->signal_scope || event->has_stamps,
				    .before_later = true};
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t list_handle,
					   ze_event_handle_t event_handle)
{
	SIM_ENTER();
	SIM_GET(list, list, list_handle);
	SIM_GET(event, event, event_handle);
	struct sim_command command = event_write(SIM_MARK, event);

	return sim_list_append(list, &command, SIM_SYNC(event_handle, 0, NULL));
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t list_handle,
					  ze_event_handle_t event_handle)
{
	SIM_ENTER();
	SIM_GET(list, list, list_handle);
	SIM_GET(event, event, event_handle);
	if (event->counter_flags)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_command command = event_write(SIM_RESET_EVENT, event);

	SIM_TRY(sim_list_refer_to_event(list, event_handle, &command.subject));
	return sim_list_append(list, &command, SIM_NO_SYNC);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t handle, uint64_t *destination,
						    ze_event_handle_t signal, uint32_t wait_count,
						    ze_event_handle_t *waits)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	struct sim_command command = {.action = SIM_WRITE_CLOCK,
				      .after_earlier = true,
				      .before_later = true,
				      .destination = destination};

	return sim_list_append(list, &command, SIM_SYNC(signal, wait_count, waits));
}

/* One command for each event. They last equally long, so they end in order: the first waits, the last
 * signals. */
ze_result_t zeCommandListAppendQueryKernelTimestamps(ze_command_list_handle_t handle, uint32_t count,
						     ze_event_handle_t *events, void *destination,
						     const size_t *offsets, ze_event_handle_t signal,
						     uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	SIM_TRY(sim_list_check_compute(list, "a timestamp query"));
	if (count == 0)
		return sim_list_append(list, &(struct sim_command){.action = SIM_MARK},
				       SIM_SYNC(signal, wait_count, waits));
	for (uint32_t i = 0; i < count; i++) {
		size_t offset = offsets ? 0 : i * sizeof(ze_kernel_timestamp_result_t);
		struct sim_command command = {.action = SIM_COPY_STAMPS,
					      .offset = offsets ? &offsets[i] : NULL,
					      .destination = (char *)destination + offset};

		SIM_TRY(sim_list_refer_to_event(list, events[i], &command.subject));
		SIM_TRY(sim_list_append(
			list, &command,
			SIM_SYNC(i == count - 1 ? signal : NULL, i == 0 ? wait_count : 0, waits)));
	}
	return ZE_RESULT_SUCCESS;
}
