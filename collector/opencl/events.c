#include "collector/opencl/events.h"

#include "collector/core/harvest.h"
#include "collector/opencl/releases.h"
#include "common/handle_map.h"
#include "common/process_state.h"

/* An event that the program has. */
struct xt_cl_event {
	struct xt_handle handle;
	struct xt_origin origin;
	atomic_uint references; /* the program's */
	atomic_uint holders;    /* of this record: the program, the command, and each callback of ours */
	atomic_uint callbacks;  /* of ours that have yet to run */

	/* The driver works an event's times out at the first question, with no lock. */
	struct xt_turns turns;
};

static struct xt_handle_map events XT_PROCESS_STATE;

/* While the driver still has the event, so that no other has its handle yet. */
static void let_go(struct xt_cl_event *event)
{
	if (!--event->holders)
		xt_handle_map_remove(&events, event->handle.key);
}

static bool settle(struct xt_cl_command *command, enum xt_loss loss)
{
	const struct xt_stream *stream = command->base.stream;

	if (command->shared)
		let_go(command->shared);
	xt_cl_release_later((struct xt_cl_device *)stream->device, stream->owner, command->event);
	command->base.loss = loss;
	xt_command_mark_settled(&command->base, loss ? XT_LOST : XT_TIMED);
	return true;
}

/* Unlike a question about its status, this does not submit the work that the queue holds back. */
static cl_int read_ticks(cl_event event, struct xt_ticks *ticks)
{
	__typeof__(clGetEventProfilingInfo) *read = XT_REAL(clGetEventProfilingInfo);

	return read(event, CL_PROFILING_COMMAND_END, sizeof ticks->end, &ticks->end, NULL)
		       ?: read(event, CL_PROFILING_COMMAND_START, sizeof ticks->start, &ticks->start, NULL);
}

/* The device's timestamps roll over every few minutes, and the driver takes a command to have ended within
 * one such period of its submission. If it did not, its times are early by whole periods. */
static bool has_rolled_over(const struct xt_command *command)
{
	enum { SHORTEST_PERIOD_MS = 100000 };
	const struct xt_cl_device *device = (const struct xt_cl_device *)command->stream->device;
	double age = (double)(xt_stamp() - command->pending.work.submitted);
	cl_ulong now, host_ns;

	return age > SHORTEST_PERIOD_MS * device->base.clock.map.millisecond &&
	       !XT_REAL(clGetDeviceAndHostTimer)(device->handle, &now, &host_ns) &&
	       now > command->ticks->end + (cl_ulong)SHORTEST_PERIOD_MS * XT_MILLISECOND;
}

/* The thread that first finds an event complete runs the program's callbacks. On the harvester their calls
 * would not be traced, so it leaves that to the driver's thread until the process exits. */
static bool read_command(struct xt_command *base, unsigned flags)
{
	struct xt_cl_command *command = (struct xt_cl_command *)base;
	struct xt_cl_event *shared = command->shared;
	cl_int result = CL_PROFILING_INFO_NOT_AVAILABLE, status;

	(void)flags;
	if (shared && !xt_turns_take(&shared->turns))
		return false;
	if (!shared || !shared->callbacks || xt_harvest_is_parked())
		result = read_ticks(command->event, base->ticks);
	if (shared)
		xt_turns_give_back(&shared->turns);
	if (result == CL_PROFILING_INFO_NOT_AVAILABLE)
		return false;
	if (result || !XT_CL_ASK(clGetEventInfo, status, command->event, CL_EVENT_COMMAND_EXECUTION_STATUS) ||
	    status < 0)
		return settle(command, XT_LOST_DRIVER_ERROR);
	base->tick_count = 1;
	return settle(command, has_rolled_over(base) ? XT_LOST_BAD_TIMESTAMP : XT_NOT_LOST);
}

const struct xt_device_ops xt_cl_device_ops = {.api = XT_API_OPENCL,
					       .command_size = sizeof(struct xt_cl_command),
					       .clear_stream = xt_cl_release_ended,
					       .after_pass = xt_cl_release_events};

static struct xt_cl_event *share(cl_event handle, uint64_t command)
{
	struct xt_cl_event *event = xt_handle_map_claim(&events, sizeof *event);

	XT_REAL(clRetainEvent)(handle);
	if (!event)
		return NULL;
	atomic_store_explicit(&event->origin.command, command ?: XT_ORIGIN_OTHER, memory_order_relaxed);
	atomic_store_explicit(&event->references, 1, memory_order_relaxed);
	atomic_store_explicit(&event->holders, 2, memory_order_relaxed);
	xt_handle_map_publish(&events, event, handle);
	return event;
}

void xt_cl_event_attach(struct xt_cl_command *command, cl_event event, bool is_shared)
{
	struct xt_command *base = &command->base;

	command->event = event;
	command->shared = is_shared ? share(event, base->is_hidden ? 0 : base->pending.work.id) : NULL;
	base->pending.signal = is_shared ? (uintptr_t)event : 0;
	base->read = read_command;
	atomic_store_explicit(&base->pending.is_unfinished, true, memory_order_release);
}

void xt_cl_event_poll(cl_event event)
{
	read_ticks(event, &(struct xt_ticks){0});
}

struct xt_wait xt_cl_wait_for(cl_event handle)
{
	struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	return xt_wait_for(handle, event ? &event->origin : NULL);
}

void xt_cl_event_retained(cl_event handle)
{
	struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	if (event && !event->references++)
		event->holders++;
}

void xt_cl_event_releasing(cl_event handle)
{
	struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	if (event && !--event->references)
		let_go(event);
}

void xt_cl_event_correct_count(cl_event handle, cl_uint *count)
{
	const struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	if (event)
		*count = event->references;
}

static struct xt_cl_event *begin_use(cl_event handle)
{
	struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	if (!event)
		return NULL;
	event->holders++; /* a callback may release the event */
	xt_turns_begin_call(&event->turns);
	return event;
}

static void end_use(struct xt_cl_event *event)
{
	if (!event)
		return;
	xt_turns_end_call(&event->turns);
	let_go(event);
}

cl_int xt_cl_event_read_times(struct xt_call *call, cl_event handle)
{
	struct xt_cl_event *event = begin_use(handle);
	cl_int result = (cl_int)xt_call_forward(call);

	end_use(event);
	return result;
}

static void on_completion(cl_event handle, cl_int status, void *data)
{
	struct xt_cl_event *event = data;

	(void)handle, (void)status;
	event->callbacks--;
	let_go(event);
}

/* The driver runs the latest callback first, so ours has run by the time that the program's does. The latter
 * may release the event before ours is set. */
cl_int xt_cl_event_add_callback(struct xt_call *call, cl_event handle)
{
	struct xt_cl_event *event = begin_use(handle);

	if (!event)
		return (cl_int)xt_call_forward(call);
	XT_REAL(clRetainEvent)(handle);
	event->holders++;
	event->callbacks++;

	cl_int result = (cl_int)xt_call_forward(call);

	if (result || XT_REAL(clSetEventCallback)(handle, CL_COMPLETE, on_completion, event))
		on_completion(handle, 0, event);
	end_use(event);
	XT_REAL(clReleaseEvent)(handle);
	return result;
}
