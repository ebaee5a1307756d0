#include "collector/level_zero/timing/methods.h"

#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/timing/kept_timers.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "common/inlining.h"

enum { IMMEDIATE_IN_ORDER, IMMEDIATE_OUT_OF_ORDER, RECORDED_IN_ORDER, RECORDED_OUT_OF_ORDER, LIST_KINDS };

static bool resets_timer(const struct xt_append *append)
{
	const struct xt_step *step = append->step;

	return step->work.kind == XT_WORK_KERNEL && step->work.launch.grid[0] && !step->prints &&
	       append->list->is_in_order && !append->recording &&
	       append->list->pool->device->launch_resets_event;
}

static enum xt_loss take_timer(struct xt_append *append, enum xt_scope scope)
{
	struct xt_step *step = append->step;
	struct xt_list *list = append->list;
	bool may_offload = (step->work.kind == XT_WORK_COPY || step->work.kind == XT_WORK_FILL) &&
			   list->is_in_order && !list->is_copy_engine && !append->recording;
	unsigned stock = xt_timer_stock(step->prints ? XT_SCOPE_HOST : scope, resets_timer(append));

	step->probe.timer = XT_SELDOM(may_offload && list->pool->device->info.tiles > 1)
				    ? xt_timer_take_convertible(list->pool, &list->timers)
				    : xt_timer_take_from(list->pool, &list->timers, stock);
	if (XT_SELDOM(!step->probe.timer))
		return XT_LOST_DRIVER_ERROR;
	append->needs_done = step->probe.timer->holds_printf = step->prints;
	return XT_NOT_LOST;
}

ze_result_t xt_append_signal_behind(const struct xt_append *append, ze_event_handle_t event)
{
	struct xt_work *work = append->command ? &append->command->base.pending.work : &append->step->work;

	if (!append->list->is_in_order && !append->list->is_copy_engine && work->kind != XT_WORK_BARRIER)
		work->has_barrier_behind = true;
	return xt_list_signal_behind(append->list, append->recording, event);
}

static ze_result_t nothing_to_complete(const struct xt_append *append)
{
	(void)append;
	return ZE_RESULT_SUCCESS;
}

static void nothing_to_withdraw(const struct xt_append *append)
{
	(void)append;
}

/* Inject: the command has no event, and signals a timer. */

static XT_ONE_PIECE enum xt_loss prepare_injection(struct xt_append *append)
{
	return take_timer(append, XT_SCOPE_NONE);
}

static const struct xt_method inject = {prepare_injection, nothing_to_complete, nothing_to_withdraw};

/* Borrow: the program's event has the timestamps, which are read before anything erases them. */

static enum xt_loss prepare_borrowing(struct xt_append *append)
{
	append->step->borrows = true;
	/* A recording decides anew for each run whether the event can be polled. */
	append->needs_done = !append->recording && (append->step->prints || append->event->is_stale);
	return XT_NOT_LOST;
}

static const struct xt_method borrow = {prepare_borrowing, nothing_to_complete, nothing_to_withdraw};

/* Swap: the command signals a timer, and a further command then signals the program's event. */

/* The driver makes a small copy on the CPU and signals its event at once. On an out-of-order list, a signal
 * from the device would come only behind earlier work, which may be waiting for the program. */
static bool may_finish_at_once(const struct xt_append *append)
{
	return append->step->work.kind == XT_WORK_COPY && !append->recording && !append->list->is_in_order;
}

/* The further command flushes for itself, but the driver drops it for a counter-based event unless there is a
 * cache to flush. */
static enum xt_loss take_timer_to_swap(struct xt_append *append)
{
	bool may_be_last = may_finish_at_once(append) ||
			   (xt_event_is_counter(append->event) && !append->list->pool->device->flushes_cache);

	return take_timer(append, may_be_last ? XT_SCOPE_HOST : XT_SCOPE_NONE);
}

static XT_ONE_PIECE enum xt_loss prepare_swap(struct xt_append *append)
{
	/* The further command could not be changed with it. */
	if (append->list->next_is_mutable && append->list->next_may_change_signal)
		return XT_LOST_MUTABLE_EVENT;
	append->step->keeps_timer = append->step->prints; /* a wait on the timer prints the kernel's output */
	return take_timer_to_swap(append);
}

static ze_result_t complete_swap(const struct xt_append *append)
{
	const struct xt_step *step = append->step;

	if (may_finish_at_once(append) && xt_event_poll(step->probe.timer->event) == ZE_RESULT_SUCCESS &&
	    XT_ZE(zeEventHostSignal)(step->signal) == ZE_RESULT_SUCCESS)
		return ZE_RESULT_SUCCESS;
	return xt_append_signal_behind(append, step->signal);
}

static void withdraw_swap(const struct xt_append *append)
{
	if (append->step->keeps_timer && !append->recording)
		xt_kept_timer_set(append->event, NULL, NULL);
	append->step->keeps_timer = false;
}

static const struct xt_method swap = {prepare_swap, complete_swap, withdraw_swap};

/* Swap and keep: the timer also answers the program's queries for the event's timestamps. */

static XT_ONE_PIECE enum xt_loss prepare_to_keep(struct xt_append *append)
{
	/* Where work spreads over tiles, the driver aborts if anything but a kernel signals such an event
	 * that has no pool. */
	if (append->list->pool->device->info.tiles > 1 && !append->event->has_pool) {
		append->method = &borrow;
		return prepare_borrowing(append);
	}
	append->step->keeps_timer = true;
	return take_timer_to_swap(append);
}

static const struct xt_method swap_and_keep = {prepare_to_keep, complete_swap, withdraw_swap};

/* Stand-in: the kernel signals a timer, and no command follows; see stand_ins.h. */

/* The kernel must be sure to signal its timer, and have no output that a wait for the timer would print.
 * Where the timer would flush a cache, its time would include that. */
static XT_ONE_PIECE enum xt_loss prepare_stand_in(struct xt_append *append)
{
	const struct xt_step *step = append->step;
	const uint32_t *grid = step->work.launch.grid;
	struct xt_pool *pool = append->list->pool;

	if (step->work.kind == XT_WORK_KERNEL && !step->prints && grid[0] && grid[1] && grid[2] &&
	    !pool->device->flushes_cache && xt_stand_in_begin(append->event, pool))
		return take_timer(append, XT_SCOPE_HOST);
	append->method = &swap;
	return prepare_swap(append);
}

static ze_result_t complete_stand_in(const struct xt_append *append)
{
	xt_stand_in_launched(append->event, append->command);
	return append->command ? ZE_RESULT_SUCCESS : complete_swap(append);
}

static void withdraw_stand_in(const struct xt_append *append)
{
	xt_stand_in_launched(append->event, NULL);
}

static const struct xt_method stand_in = {prepare_stand_in, complete_stand_in, withdraw_stand_in};

/* The program's pools are never changed: a timestamp flag makes its own zeEventQueryStatus block, and travels
 * to other processes in an IPC handle. An IPC event goes by whether it has timestamps, like any other.
 *
 * A counter-based event may be signalled again or destroyed while its work runs, and SYCL does so all the
 * time, so on an immediate list its timer is kept. Only in-order lists can signal one. */
static const struct xt_method *const methods[XT_EVENT_KINDS][LIST_KINDS] = {
	/* clang-format off */
	/*                                   immediate                    recorded
	 *                                   in-order        out-of-order in-order out-of-order */
	[XT_EVENT_NONE]                   = {&inject,        &inject,     &inject, &inject},
	[XT_EVENT_PLAIN]                  = {&swap,          &stand_in,   &swap,   &swap},
	[XT_EVENT_TIMESTAMP]              = {&borrow,        &borrow,     &borrow, &borrow},
	[XT_EVENT_COUNTER]                = {&swap,          NULL,        &swap,   NULL},
	[XT_EVENT_COUNTER_TIMESTAMP]      = {&swap_and_keep, NULL,        &borrow, NULL},
	[XT_EVENT_COUNTER_HOST_TIMESTAMP] = {&borrow,        NULL,        &borrow, NULL},
	/* clang-format on */
};

const struct xt_method *xt_method_for(const struct xt_append *append)
{
	const struct xt_event *event = append->event;
	const struct xt_list *list = append->list;
	uint32_t needed = list->is_immediate ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
					     : ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;

	/* An event that is not for this kind of list must fail the append, before the command has run. */
	if (XT_SELDOM(event ? xt_event_is_counter(event) && !(event->counter_flags & needed)
			    : append->step->signal != NULL))
		return NULL;
	/* A graph is recorded, but from an immediate list. */
	return methods[event ? event->kind : XT_EVENT_NONE]
		      [(append->recording ? RECORDED_IN_ORDER : IMMEDIATE_IN_ORDER) + !list->is_in_order];
}
