#include "collector/level_zero/timing/stand_ins.h"

#include "collector/core/harvest.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/reader.h"
#include "common/grow.h"
#include "common/inlining.h"
#include "common/process_state.h"

/* A deferred signal's state is also its lock, which only an open one has. */
enum { NONE, LAUNCHING, RUNNING, FINISHED, LOCKED };

enum {
	MOST_HELD = 4096, /* by a list that has no timed command to pass them to */
	WAIT_SLICE =
		10 * XT_MILLISECOND, /* after which a waiting thread looks whether another has signalled */
	MOST_SLICES = 50, /* the driver looks for a hung GPU only in a wait that lasts half a second */
};

static struct {
	atomic_bool have_begun, have_ended;
	_Alignas(64) _Atomic(struct xt_event *) finished; /* the head of a list */
} stand_ins XT_PROCESS_STATE;

static bool is_open(int state)
{
	return state >= RUNNING;
}

static int lock(struct xt_deferred_signal *deferred)
{
	for (int state; is_open(state = atomic_load_explicit(&deferred->state, memory_order_acquire));
	     xt_spin())
		if (state != LOCKED && atomic_compare_exchange_strong(&deferred->state, &state, LOCKED))
			return state;
	return NONE;
}

static void unlock(struct xt_deferred_signal *deferred, int state)
{
	atomic_store_explicit(&deferred->state, state, memory_order_release);
}

/* This and the next two take a locked signal, and return its new state. */
static int discard(struct xt_deferred_signal *deferred)
{
	if (deferred->marker)
		XT_TRY(zeEventHostSignal, deferred->marker->event);
	if (deferred->is_awaited)
		xt_harvest_count_dependants(-1);
	deferred->marker = NULL;
	deferred->is_awaited = false;
	return NONE;
}

static int deliver(struct xt_event *event)
{
	XT_TRY(zeEventHostSignal, xt_event_handle(event));
	return discard(&event->deferred);
}

static int refresh(const struct xt_deferred_signal *deferred, int state)
{
	return state == RUNNING && xt_event_poll(deferred->timer->event) == ZE_RESULT_SUCCESS ? FINISHED
											      : state;
}

/* Delivers the signal now, or has the harvester do so as soon as it can. */
static void deliver_soon(struct xt_event *event)
{
	int state = event ? lock(&event->deferred) : NONE;

	if (!state)
		return;
	state = refresh(&event->deferred, state) == FINISHED ? deliver(event) : RUNNING;
	if (state && !event->deferred.is_awaited) {
		event->deferred.is_awaited = true;
		xt_harvest_count_dependants(1);
	}
	unlock(&event->deferred, state);
	if (state)
		xt_harvest_wake();
}

XT_RARE void xt_stand_ins_end(ze_event_handle_t event)
{
	if (!stand_ins.have_ended)
		stand_ins.have_ended = true;
	if (stand_ins.have_begun)
		deliver_soon(xt_event_find(event));
}

static bool is_deferred(ze_event_handle_t handle)
{
	const struct xt_event *event = xt_event_find(handle);

	return event && event->deferred.state;
}

/* SYCL's graphs wait for thousands of events at once. */
XT_APART XT_ONE_PIECE void xt_stand_ins_end_for(const struct xt_step *step)
{
	if (step->signal || step->wait_count)
		xt_stand_ins_end(step->signal);
	for (uint32_t i = 0, count = stand_ins.have_begun ? step->wait_count : 0; i < count; i++)
		if (XT_SELDOM(is_deferred(step->waits[i])))
			xt_stand_ins_end(step->waits[i]);
}

/* The timer to wait for in the event's place, now held; or NULL if the event itself will do. */
static struct xt_timer *hold(struct xt_event *event, const struct xt_pool *pool)
{
	struct xt_deferred_signal *deferred = &event->deferred;
	int state = lock(deferred);
	struct xt_timer *timer = state == RUNNING && deferred->pool == pool ? deferred->timer : NULL;

	if (timer)
		timer->holders++;
	if (state)
		unlock(deferred, state == FINISHED ? deliver(event) : state);
	return timer;
}

/* The list's next kernel would then not show that the device is past this step's waits. */
static bool may_change_engine(const struct xt_list *list, const struct xt_step *step)
{
	return list->may_offload && !list->is_in_order &&
	       (step->work.kind == XT_WORK_COPY || step->work.kind == XT_WORK_FILL);
}

/* Returns false on meeting a wait that stand-ins cannot serve. */
static bool redirect(struct xt_list *list, const struct xt_step *step, ze_event_handle_t **waits)
{
	struct xt_timers *held = &list->sequence.awaited;

	for (uint32_t i = 0; i < step->wait_count; i++) {
		struct xt_event *event = xt_event_find(step->waits[i]);

		if (!event || !event->is_local || !event->is_stale)
			return false;
		if (!event->deferred.state)
			continue;
		if (held->count >= MOST_HELD || may_change_engine(list, step) ||
		    !XT_GROW(held->items, held->capacity, held->count + 1) ||
		    !XT_GROW(list->waits, list->wait_capacity, step->wait_count))
			return false;

		struct xt_timer *timer = hold(event, list->pool);

		if (!timer && event->deferred.state)
			return false;
		if (!timer)
			continue;
		if (*waits == step->waits)
			*waits = memcpy(list->waits, step->waits,
					step->wait_count * sizeof(ze_event_handle_t));
		(*waits)[i] = timer->event;
		held->items[held->count++] = timer;
	}
	return true;
}

ze_event_handle_t *xt_stand_ins_admit(struct xt_list *list, const struct xt_step *step)
{
	ze_event_handle_t *waits = step->waits;

	if (stand_ins.have_ended || step->resets || (stand_ins.have_begun && is_deferred(step->signal)) ||
	    !redirect(list, step, &waits))
		xt_stand_ins_end_for(step);
	return waits;
}

/* The marker is a timer that the host signals with the event. Unlike the event, nothing resets it. */
XT_RARE void xt_stand_ins_hold_back(ze_command_list_handle_t handle, struct xt_list *list,
				    struct xt_event *event)
{
	int state = event ? lock(&event->deferred) : NONE;

	if (!state)
		return;
	if (!event->deferred.marker && list && list->pool)
		event->deferred.marker = xt_timer_take(list->pool, &list->timers);

	ze_event_handle_t delivered =
		event->deferred.marker ? event->deferred.marker->event : xt_event_handle(event);

	unlock(&event->deferred, state);
	/* A recorded wait for the event itself would hold up every later run. */
	if (delivered != xt_event_handle(event) || !list || list->is_immediate)
		XT_TRY(zeCommandListAppendWaitOnEvents, handle, 1, &delivered);
}

/* A query needs the kernel's waits as well, and holds up the list in any case. */
bool xt_stand_in_begin(struct xt_event *event, struct xt_pool *pool)
{
	if (stand_ins.have_ended || !event->is_local || event->is_stale || event->deferred.state ||
	    xt_kernels_are_measured || xt_harvest_is_parked())
		return false;
	/* As the launch itself would have made it, and only then can the host signal it. */
	if (!event->is_kept_ordinary)
		event->is_kept_ordinary = xt_pool_keep_ordinary(pool, xt_event_handle(event));
	if (!event->is_kept_ordinary)
		return false;
	if (!stand_ins.have_begun)
		stand_ins.have_begun = true;
	unlock(&event->deferred, LAUNCHING);
	return true;
}

static int finish(struct xt_event *event)
{
	if (stand_ins.have_ended || event->deferred.is_awaited)
		return deliver(event);
	if (!event->deferred.is_listed) {
		event->deferred.is_listed = true;
		event->deferred.next = stand_ins.finished;
		while (!atomic_compare_exchange_weak(&stand_ins.finished, &event->deferred.next, event))
			;
	}
	return FINISHED;
}

/* After any other failure the kernel may still be running, and its event must yet be signalled. */
static ze_result_t poll_timer(const struct xt_ze_command *command)
{
	const struct xt_timer *timer = command->probe.timer;

	if (command->pool->is_closed)
		return ZE_RESULT_ERROR_UNINITIALIZED;

	ze_result_t result = timer->watchers ? ZE_RESULT_NOT_READY : xt_event_poll(timer->event);

	return result == ZE_RESULT_SUCCESS || result == ZE_RESULT_ERROR_DEVICE_LOST ? result
										    : ZE_RESULT_NOT_READY;
}

static bool read_stand_in(struct xt_command *base, unsigned flags)
{
	struct xt_ze_command *command = xt_ze_command_of(base);
	struct xt_event *event = command->stands_in_for;
	int state = lock(&event->deferred);
	ze_result_t result = poll_timer(command);

	if (state && result != ZE_RESULT_NOT_READY && event->deferred.timer == command->probe.timer)
		unlock(&event->deferred,
		       result == ZE_RESULT_SUCCESS ? finish(event) : discard(&event->deferred));
	else if (state)
		unlock(&event->deferred, state);
	if (result == ZE_RESULT_SUCCESS || command->pool->is_closed)
		return xt_probe_read(base, flags | XT_READ_IS_OVER);
	if (result != ZE_RESULT_NOT_READY)
		xt_command_lose(command, xt_loss_of(result), false);
	return result != ZE_RESULT_NOT_READY;
}

void xt_stand_in_launched(struct xt_event *event, struct xt_ze_command *command)
{
	if (command) {
		command->base.read = read_stand_in;
		command->stands_in_for = event;
		event->deferred.timer = command->probe.timer;
		event->deferred.pool = command->pool;
	}
	unlock(&event->deferred, command ? RUNNING : NONE);
}

/* The harvester leaves a timer alone while it is watched. NULL if the kernel is over, or the signal awaited.
 */
static struct xt_timer *watch(struct xt_event *event)
{
	struct xt_deferred_signal *deferred = &event->deferred;
	int state = lock(deferred);
	struct xt_timer *timer = state == RUNNING && !deferred->is_awaited ? deferred->timer : NULL;

	if (timer)
		timer->watchers++;
	if (state)
		unlock(deferred, state);
	return timer;
}

static void end_watch(struct xt_event *event, struct xt_timer *timer, bool is_finished)
{
	int state = is_finished ? lock(&event->deferred) : NONE;

	if (state)
		unlock(&event->deferred, event->deferred.timer == timer ? FINISHED : state);
	timer->watchers--;
}

bool xt_stand_in_wait(struct xt_call *call, struct xt_event *event, ze_event_handle_t *handle,
		      uint64_t *timeout, ze_result_t *result)
{
	uint64_t left = timeout ? *timeout : 0;

	/* A thread that blocks on the event itself would not learn of a stand-in that comes later. */
	if (left && (!event->is_stale || event->deferred.state == LAUNCHING))
		xt_stand_ins_end(NULL);
	for (int slices = 0; event->deferred.state; slices++) {
		struct xt_timer *timer = slices < MOST_SLICES ? watch(event) : NULL;

		if (!timer) {
			deliver_soon(event);
			break;
		}

		uint64_t slice = left < WAIT_SLICE ? left : WAIT_SLICE;

		*handle = timer->event;
		if (timeout)
			*timeout = slice;
		*result = xt_call_forward(call);
		*handle = xt_event_handle(event);
		end_watch(event, timer, *result == ZE_RESULT_SUCCESS);
		left -= left == UINT64_MAX ? 0 : slice;
		if (*result != ZE_RESULT_NOT_READY || !left)
			return true;
		*timeout = left;
	}
	return false;
}

bool xt_stand_in_reset(struct xt_event *event, bool *will_be_signalled)
{
	int state = lock(&event->deferred);

	*will_be_signalled = state && refresh(&event->deferred, state) == RUNNING;
	if (state)
		unlock(&event->deferred, *will_be_signalled ? RUNNING : discard(&event->deferred));
	return state && !stand_ins.have_ended;
}

void xt_stand_in_cancel(struct xt_event *event)
{
	if (lock(&event->deferred))
		unlock(&event->deferred, discard(&event->deferred));
}

void xt_stand_ins_deliver(void)
{
	for (struct xt_event *event = atomic_exchange(&stand_ins.finished, NULL), *next; event;
	     event = next) {
		next = event->deferred.next;
		event->deferred.is_listed = false;

		int state = lock(&event->deferred);

		if (state)
			unlock(&event->deferred, state == FINISHED ? deliver(event) : state);
	}
}
