#include "collector/opencl/events.h"

#include <sched.h>

#include "common/handle_map.h"
#include "common/process_state.h"

enum { HARVESTER_READS = -1 };

/* An event that the program has. */
struct xt_cl_event {
	struct xt_handle handle;
	struct xt_origin origin;
	atomic_uint references; /* the program's */
	atomic_uint holders;    /* of this record: the program, the command, and each callback of ours */
	atomic_uint callbacks;  /* of ours that have yet to run */

	/* The driver works an event's times out at the first question, with no lock. So the harvester keeps
	 * off while the program asks. This counts the program's calls, or is HARVESTER_READS. */
	atomic_int users;
};

static struct xt_handle_map events XT_PROCESS_STATE;

/* While the driver still has the event, so that no other has its handle yet. */
static void let_go(struct xt_cl_event *event)
{
	if (!--event->holders)
		xt_handle_map_remove(&events, event->handle.key);
}

static bool settle(struct xt_cl_command *command, enum xt_outcome outcome)
{
	if (command->shared)
		let_go(command->shared);
	XT_REAL(clReleaseEvent)(command->event);
	command->base.loss = XT_LOST_DRIVER_ERROR;
	xt_command_mark_settled(&command->base, outcome);
	return true;
}

/* Unlike a question about its status, this does not submit the work that the queue holds back. */
static cl_int read_ticks(cl_event event, struct xt_ticks *ticks)
{
	__typeof__(clGetEventProfilingInfo) *read = XT_REAL(clGetEventProfilingInfo);

	return read(event, CL_PROFILING_COMMAND_END, sizeof ticks->end, &ticks->end, NULL)
		       ?: read(event, CL_PROFILING_COMMAND_START, sizeof ticks->start, &ticks->start, NULL);
}

/* The thread that first finds an event complete runs the program's callbacks, which is no work for the
 * harvester while it can wait. */
static bool read_command(struct xt_command *base, unsigned flags)
{
	struct xt_cl_command *command = (struct xt_cl_command *)base;
	struct xt_cl_event *shared = command->shared;
	cl_int result = CL_PROFILING_INFO_NOT_AVAILABLE, status;

	if (shared && !atomic_compare_exchange_strong(&shared->users, &(int){0}, HARVESTER_READS))
		return false;
	if (!shared || !shared->callbacks || flags & XT_READ_MAY_BE_LAST)
		result = read_ticks(command->event, base->ticks);
	if (shared)
		shared->users = 0;
	if (result == CL_PROFILING_INFO_NOT_AVAILABLE)
		return false;
	if (result || !XT_CL_ASK(clGetEventInfo, status, command->event, CL_EVENT_COMMAND_EXECUTION_STATUS) ||
	    status < 0)
		return settle(command, XT_LOST);
	base->tick_count = 1;
	return settle(command, XT_TIMED);
}

const struct xt_device_ops xt_cl_device_ops = {.api = XT_API_OPENCL,
					       .command_size = sizeof(struct xt_cl_command)};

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

/* Waits for at most one question of the harvester's. */
static struct xt_cl_event *begin_use(cl_event handle)
{
	struct xt_cl_event *event = xt_handle_map_find(&events, handle);

	if (!event)
		return NULL;
	event->holders++; /* a callback may release the event */
	for (;;) {
		int users = event->users;

		if (users == HARVESTER_READS)
			sched_yield();
		else if (atomic_compare_exchange_weak(&event->users, &users, users + 1))
			return event;
	}
}

static void end_use(struct xt_cl_event *event)
{
	if (!event)
		return;
	event->users--;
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

cl_int xt_cl_event_add_callback(struct xt_call *call, cl_event handle)
{
	struct xt_cl_event *event = begin_use(handle);

	if (event) {
		event->holders++;
		event->callbacks++;
		if (XT_REAL(clSetEventCallback)(handle, CL_COMPLETE, on_completion, event))
			on_completion(handle, 0, event);
	}

	cl_int result = (cl_int)xt_call_forward(call);

	end_use(event);
	return result;
}
