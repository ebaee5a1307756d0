#include "collector/level_zero/timing/stand_ins.h"

#include "collector/core/harvest.h"
#include "collector/core/session.h"
#include "collector/level_zero/objects/driver.h"
#include "common/grow.h"
#include "common/metrics/request.h"
#include "common/process_state.h"

/* A debt's state is also its lock, which only an open debt has. It comes after a device's and before a
 * pool's. */
enum { NONE, LAUNCHING, RUNNING, FINISHED, LOCKED };

enum {
	MOST_HELD = 4096, /* by a list that has no timed command to pass them to */
	WAIT_SLICE =
		10 * XT_MILLISECOND, /* after which a waiting thread looks whether another has signalled */
	MOST_SLICES = 50, /* the driver looks for a hung GPU only in a wait that lasts half a second */
};

static struct {
	atomic_bool have_begun, have_ended;
	atomic_uint awaited;
	_Alignas(64) _Atomic(struct xt_event *) finished; /* the head of a list */
} stand_ins XT_PROCESS_STATE;

static bool is_open(int state)
{
	return state >= RUNNING;
}

static int lock(struct xt_debt *debt)
{
	for (int state; is_open(state = atomic_load_explicit(&debt->state, memory_order_acquire)); xt_spin())
		if (state != LOCKED && atomic_compare_exchange_strong(&debt->state, &state, LOCKED))
			return state;
	return NONE;
}

static void unlock(struct xt_debt *debt, int state)
{
	atomic_store_explicit(&debt->state, state, memory_order_release);
}

/* This and the next two take a locked debt, and return its new state. */
static int write_off(struct xt_debt *debt)
{
	if (debt->marker)
		XT_TRY(zeEventHostSignal, debt->marker->event);
	if (debt->is_awaited)
		stand_ins.awaited--;
	debt->marker = NULL;
	debt->is_awaited = false;
	return NONE;
}

static int pay(struct xt_event *event)
{
	XT_TRY(zeEventHostSignal, xt_event_handle(event));
	return write_off(&event->debt);
}

static int refresh(const struct xt_debt *debt, int state)
{
	return state == RUNNING && xt_event_poll(debt->timer->event) == ZE_RESULT_SUCCESS ? FINISHED : state;
}

/* Pays now, or has the harvester do so as soon as it can. */
static void demand(struct xt_event *event)
{
	int state = event ? lock(&event->debt) : NONE;

	if (!state)
		return;
	state = refresh(&event->debt, state) == FINISHED ? pay(event) : RUNNING;
	if (state && !event->debt.is_awaited) {
		event->debt.is_awaited = true;
		stand_ins.awaited++;
	}
	unlock(&event->debt, state);
	if (state)
		xt_harvest_wake();
}

void xt_stand_ins_end(ze_event_handle_t event)
{
	if (!stand_ins.have_ended)
		stand_ins.have_ended = true;
	if (stand_ins.have_begun)
		demand(xt_event_find(event));
}

void xt_stand_ins_end_for(const struct xt_step *step)
{
	if (step->signal || step->wait_count)
		xt_stand_ins_end(step->signal);
	for (uint32_t i = 0; stand_ins.have_begun && i < step->wait_count; i++)
		xt_stand_ins_end(step->waits[i]);
}

bool xt_stand_ins_are_awaited(void)
{
	return stand_ins.awaited;
}

/* The timer to wait for in the event's place, now held; or NULL if the event itself will do. */
static struct xt_timer *hold(struct xt_event *event, const struct xt_pool *pool)
{
	struct xt_debt *debt = &event->debt;
	int state = lock(debt);
	struct xt_timer *timer = state == RUNNING && debt->pool == pool ? debt->timer : NULL;

	if (timer)
		timer->holders++;
	if (state)
		unlock(debt, state == FINISHED ? pay(event) : state);
	return timer;
}

/* The list's next kernel would then not show that the device is past this step's waits. */
static bool may_change_engine(const struct xt_list *list, const struct xt_step *step)
{
	return list->may_offload && !list->is_in_order &&
	       (step->work.kind == XT_WORK_COPY || step->work.kind == XT_WORK_FILL);
}

/* Returns false on meeting a wait that stand-ins cannot serve. */
static bool redirect(struct xt_thread *thread, struct xt_list *list, const struct xt_step *step,
		     ze_event_handle_t **waits)
{
	struct xt_timers *held = &list->sequence.awaited;

	for (uint32_t i = 0; i < step->wait_count; i++) {
		struct xt_event *event = xt_event_find(step->waits[i]);

		if (!event || !event->is_local || !event->is_stale)
			return false;
		if (!event->debt.state)
			continue;
		if (held->count >= MOST_HELD || may_change_engine(list, step) ||
		    !XT_GROW(held->items, held->capacity, held->count + 1) ||
		    !XT_GROW(thread->waits, thread->wait_capacity, step->wait_count))
			return false;

		struct xt_timer *timer = hold(event, list->pool);

		if (!timer && event->debt.state)
			return false;
		if (!timer)
			continue;
		if (*waits == step->waits)
			*waits = memcpy(thread->waits, step->waits,
					step->wait_count * sizeof(ze_event_handle_t));
		(*waits)[i] = timer->event;
		held->items[held->count++] = timer;
	}
	return true;
}

static bool is_owed(ze_event_handle_t handle)
{
	const struct xt_event *event = xt_event_find(handle);

	return event && event->debt.state;
}

ze_event_handle_t *xt_stand_ins_admit(struct xt_thread *thread, struct xt_list *list,
				      const struct xt_step *step)
{
	ze_event_handle_t *waits = step->waits;

	if (stand_ins.have_ended || step->resets || (stand_ins.have_begun && is_owed(step->signal)) ||
	    !redirect(thread, list, step, &waits))
		xt_stand_ins_end_for(step);
	return waits;
}

/* The marker is a timer that the host signals with the payment. Unlike the event, nothing resets it. */
void xt_stand_ins_hold_back(ze_command_list_handle_t handle, struct xt_list *list, struct xt_event *event)
{
	int state = event ? lock(&event->debt) : NONE;

	if (!state)
		return;
	if (!event->debt.marker && list && list->pool)
		event->debt.marker = xt_timer_take(list->pool, &list->timers);

	ze_event_handle_t paid = event->debt.marker ? event->debt.marker->event : xt_event_handle(event);

	unlock(&event->debt, state);
	/* A recorded wait for the event itself would hold up every later run. */
	if (paid != xt_event_handle(event) || !list || list->is_immediate)
		XT_TRY(zeCommandListAppendWaitOnEvents, handle, 1, &paid);
}

/* A query needs the kernel's waits as well, and holds up the list in any case. */
bool xt_stand_in_begin(struct xt_event *event, struct xt_pool *pool)
{
	if (stand_ins.have_ended || !event->is_local || event->is_stale || event->debt.state ||
	    xt_counting_of(&xt_settings) == XT_COUNT_PER_KERNEL || xt_harvest_is_parked())
		return false;
	/* As the launch itself would have made it, and only then can the host signal it. */
	if (!event->is_kept_ordinary)
		event->is_kept_ordinary = xt_pool_keep_ordinary(pool, xt_event_handle(event));
	if (!event->is_kept_ordinary)
		return false;
	if (!stand_ins.have_begun)
		stand_ins.have_begun = true;
	unlock(&event->debt, LAUNCHING);
	return true;
}

void xt_stand_in_launched(struct xt_event *event, struct xt_command *command)
{
	if (command) {
		command->stands_in_for = event;
		event->debt.timer = command->probe.timer;
		event->debt.pool = command->stream->pool;
	}
	unlock(&event->debt, command ? RUNNING : NONE);
}

/* The harvester leaves a timer alone while it is watched. NULL if the kernel is over, or the payment awaited.
 */
static struct xt_timer *watch(struct xt_event *event)
{
	struct xt_debt *debt = &event->debt;
	int state = lock(debt);
	struct xt_timer *timer = state == RUNNING && !debt->is_awaited ? debt->timer : NULL;

	if (timer)
		timer->watchers++;
	if (state)
		unlock(debt, state);
	return timer;
}

static void end_watch(struct xt_event *event, struct xt_timer *timer, bool is_finished)
{
	int state = is_finished ? lock(&event->debt) : NONE;

	if (state)
		unlock(&event->debt, event->debt.timer == timer ? FINISHED : state);
	timer->watchers--;
}

bool xt_stand_in_wait(struct xt_call *call, struct xt_event *event, ze_event_handle_t *handle,
		      uint64_t *timeout, ze_result_t *result)
{
	uint64_t left = timeout ? *timeout : 0;

	/* A thread that blocks on the event itself would not learn of a stand-in that comes later. */
	if (left && (!event->is_stale || event->debt.state == LAUNCHING))
		xt_stand_ins_end(NULL);
	for (int slices = 0; event->debt.state; slices++) {
		struct xt_timer *timer = slices < MOST_SLICES ? watch(event) : NULL;

		if (!timer) {
			demand(event);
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
	int state = lock(&event->debt);

	*will_be_signalled = state && refresh(&event->debt, state) == RUNNING;
	if (state)
		unlock(&event->debt, *will_be_signalled ? RUNNING : write_off(&event->debt));
	return state && !stand_ins.have_ended;
}

void xt_stand_in_cancel(struct xt_event *event)
{
	if (lock(&event->debt))
		unlock(&event->debt, write_off(&event->debt));
}

static int finish(struct xt_event *event)
{
	if (stand_ins.have_ended || event->debt.is_awaited)
		return pay(event);
	if (!event->debt.is_listed) {
		event->debt.is_listed = true;
		event->debt.next = stand_ins.finished;
		while (!atomic_compare_exchange_weak(&stand_ins.finished, &event->debt.next, event))
			;
	}
	return FINISHED;
}

/* After any other failure the kernel may still be running, and its event must yet be signalled. */
static ze_result_t poll_timer(const struct xt_command *command)
{
	const struct xt_timer *timer = command->probe.timer;

	if (command->stream->pool->is_closed)
		return ZE_RESULT_ERROR_UNINITIALIZED;

	ze_result_t result = timer->watchers ? ZE_RESULT_NOT_READY : xt_event_poll(timer->event);

	return result == ZE_RESULT_SUCCESS || result == ZE_RESULT_ERROR_DEVICE_LOST ? result
										    : ZE_RESULT_NOT_READY;
}

ze_result_t xt_stand_in_poll(const struct xt_command *command)
{
	struct xt_event *event = command->stands_in_for;
	int state = lock(&event->debt);
	ze_result_t result = poll_timer(command);

	if (state && result != ZE_RESULT_NOT_READY && event->debt.timer == command->probe.timer)
		unlock(&event->debt, result == ZE_RESULT_SUCCESS ? finish(event) : write_off(&event->debt));
	else if (state)
		unlock(&event->debt, state);
	return result;
}

void xt_stand_ins_pay(void)
{
	for (struct xt_event *event = atomic_exchange(&stand_ins.finished, NULL), *next; event;
	     event = next) {
		next = event->debt.next;
		event->debt.is_listed = false;

		int state = lock(&event->debt);

		if (state)
			unlock(&event->debt, state == FINISHED ? pay(event) : state);
	}
}
