#include "collector/level_zero/timing/methods.h"

enum { IMMEDIATE_IN_ORDER, IMMEDIATE_OUT_OF_ORDER, RECORDED_IN_ORDER, RECORDED_OUT_OF_ORDER, LIST_KINDS };

/* The program's pools are never changed: a timestamp flag makes its own zeEventQueryStatus block, and travels
 * to other processes in an IPC handle. An IPC event goes by whether it has timestamps, like any other.
 *
 * A counter-based event may be signalled again or destroyed while its work runs, and SYCL does so all the
 * time, so on an immediate list it gets a twin. Only in-order lists can signal one. */
static const enum xt_treatment treatments[XT_EVENT_KINDS][LIST_KINDS] = {
	/* clang-format off */
	/*                                   immediate               recorded
	 *                                   in-order   out-of-order in-order   out-of-order */
	[XT_EVENT_NONE]                   = {XT_INJECT, XT_INJECT,   XT_INJECT, XT_INJECT},
	[XT_EVENT_PLAIN]                  = {XT_SWAP,   XT_STAND_IN, XT_SWAP,   XT_SWAP},
	[XT_EVENT_TIMESTAMP]              = {XT_BORROW, XT_BORROW,   XT_BORROW, XT_BORROW},
	[XT_EVENT_COUNTER]                = {XT_SWAP,   XT_LEAVE,    XT_SWAP,   XT_LEAVE},
	[XT_EVENT_COUNTER_TIMESTAMP]      = {XT_TWIN,   XT_LEAVE,    XT_BORROW, XT_LEAVE},
	[XT_EVENT_COUNTER_HOST_TIMESTAMP] = {XT_BORROW, XT_LEAVE,    XT_BORROW, XT_LEAVE},
	[XT_EVENT_UNKNOWN]                = {XT_LEAVE,  XT_LEAVE,    XT_LEAVE,  XT_LEAVE},
	/* clang-format on */
};

/* One that is sure to signal its timer, and has no output that a wait for the timer would print. */
static bool is_plain_launch(const struct xt_step *step)
{
	const uint32_t *grid = step->work.launch.grid;

	return step->work.kind == XT_WORK_KERNEL && !step->prints && grid[0] && grid[1] && grid[2];
}

enum xt_treatment xt_treatment_of(const struct xt_step *step, const struct xt_event *event,
				  const struct xt_list *list, bool is_recorded)
{
	enum xt_event_kind kind = event ? event->kind : step->signal ? XT_EVENT_UNKNOWN : XT_EVENT_NONE;
	uint32_t needed = list->is_immediate ? ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
					     : ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;

	/* An event that is not for this kind of list must fail the append, before the command has run. */
	if (event && xt_event_is_counter(event) && !(event->counter_flags & needed))
		return XT_LEAVE;

	enum xt_treatment treatment =
		treatments[kind][(is_recorded ? RECORDED_IN_ORDER : IMMEDIATE_IN_ORDER) + !list->is_in_order];

	/* Where a stand-in would flush a cache, its time would include that. */
	if (treatment == XT_STAND_IN && (!is_plain_launch(step) || list->pool->device->flushes_cache))
		return XT_SWAP;
	/* Where work spreads over tiles, the driver aborts if anything but a kernel signals such an event
	 * that has no pool. */
	return treatment == XT_TWIN && list->pool->device->info.tiles > 1 && !event->has_pool ? XT_BORROW
											      : treatment;
}

/* The command that signals the program's event flushes for itself. But none follows a stand-in or a copy that
 * is found finished, and the driver drops the one for a counter-based event unless it has a cache to flush.
 */
enum xt_scope xt_timer_scope_of(const struct xt_step *step, const struct xt_event *event,
				const struct xt_list *list, enum xt_treatment treatment)
{
	bool may_be_last = treatment == XT_STAND_IN ||
			   (event && step->work.kind == XT_WORK_COPY && !list->is_in_order) ||
			   (event && xt_event_is_counter(event) && !list->pool->device->flushes_cache);

	return may_be_last || step->prints ? XT_SCOPE_HOST : XT_SCOPE_NONE;
}
