/* Setting a device up at its first kernel, and leaving it to the program. */
#include "collector/level_zero/metrics/meter.h"

#include <stdlib.h>

#include "collector/core/harvest.h"
#include "collector/core/settings.h"
#include "collector/level_zero/metrics/sampler.h"
#include "collector/level_zero/objects/driver.h"
#include "common/message.h"
#include "common/metrics/request.h"
#include "common/process_state.h"

enum { FIRST_TRIES = 3, HANDOVER_PATIENCE = XT_SECOND };

static _Atomic(struct xt_meter *) meters XT_PROCESS_STATE; /* added to under the machine's lock */

static const struct xt_query_ops query_ops = {xt_query_read, xt_query_release, xt_queries_run};

/* A card and its tile can both be measured only with one and the same group. */
static bool has_rival(const struct xt_plan *plan)
{
	for (const struct xt_meter *other = meters; other; other = other->next) {
		if (other->refusal || !xt_devices_overlap(other->plan->device, plan->device) ||
		    (plan->count == 1 && !plan->custom))
			continue;
		xt_warn("no metrics on %s: its counters are busy with the kernels of %s",
			xt_device_name(plan->device).text, xt_device_name(other->plan->device).text);
		return true;
	}
	return false;
}

static enum xt_metric_outcome start_queries(struct xt_plan *plan)
{
	if (plan->is_handed_over)
		return XT_GAP_HANDED_OVER;
	xt_plan_make(plan);
	if (!plan->count)
		return XT_GAP_UNAVAILABLE;
	return has_rival(plan) || !xt_plan_claim(plan) ? XT_GAP_BUSY : 0;
}

static struct xt_meter *meter_of(struct xt_ze_device *device, struct xt_plan *plan)
{
	struct xt_meter *meter = meters;

	while (meter && meter->device != device)
		meter = meter->next;
	if (meter || !(meter = aligned_alloc(_Alignof(struct xt_meter), sizeof *meter)))
		return meter;
	*meter = (struct xt_meter){.next = meters, .device = device, .plan = plan};
	meter->refusal = xt_counting_of(&xt_settings) == XT_COUNT_PER_KERNEL ? start_queries(plan)
									     : XT_GAP_UNAVAILABLE;
	xt_sampler_add_device(device, plan);
	meters = meter;
	return meter;
}

struct xt_query_supply *xt_supply_open(struct xt_pool *pool)
{
	struct xt_plan *plan = xt_plan_find(pool->device->info.handle);

	if (!plan)
		return NULL;
	xt_plan_prepare(plan);
	pthread_mutex_lock(&xt_machine.lock);

	struct xt_meter *meter = pool->queries ? NULL : meter_of(pool->device, plan);
	struct xt_query_supply *supply =
		meter ? calloc(1, sizeof *supply + plan->count * sizeof *supply->stores) : NULL;

	if (supply) {
		pthread_mutex_lock(&meter->lock);
		supply->next = meter->supplies;
		supply->meter = meter;
		supply->pool = pool;
		supply->store_count = plan->count;
		pool->query_ops = &query_ops;
		pool->queries = meter->supplies = supply;
		pthread_mutex_unlock(&meter->lock);
	}
	pthread_mutex_unlock(&xt_machine.lock);
	return pool->queries;
}

void xt_meter_note_failure(struct xt_meter *meter, enum xt_function_id function, ze_result_t result)
{
	bool may_pass = result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
			result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;

	if (++meter->failures < FIRST_TRIES && may_pass)
		xt_driver_complain(function, result);
	else if (meter->has_worked)
		xt_warn("%s failed with %s, so some kernels have no metrics", xt_function_name(function),
			xt_result_name(result));
	else if (xt_plan_report_refusal(meter->plan, result) == XT_TROUBLE_BUSY)
		meter->refusal = XT_GAP_BUSY;
	else
		meter->refusal = XT_GAP_UNAVAILABLE;
}

/* Keeps the values of the kernels that have ended. Those that end later may have counted for another group.
 */
static void stop_measuring(struct xt_meter *meter)
{
	xt_meter_lock_with_device(meter);
	xt_meter_drain(meter);

	bool was_active = !meter->refusal;

	if (was_active)
		meter->refusal = XT_GAP_HANDED_OVER;
	xt_meter_unlock_with_device(meter);

	ze_context_handle_t context = was_active ? xt_plan_context(meter->plan) : NULL;

	if (context)
		XT_ZE(zetContextActivateMetricGroups)(context, meter->device->info.handle, 0, NULL);
}

enum withdrawal { WITHDRAWN, STILL_RUNNING, HELD };

/* A pool that the device may yet write to must stay. */
static enum withdrawal try_to_withdraw(struct xt_meter *meter)
{
	xt_meter_lock_with_device(meter);

	bool is_drained = xt_meter_drain(meter), is_held = meter->recorded || meter->has_strays;

	for (struct xt_query_supply *supply = meter->supplies; is_drained && !is_held && supply;
	     supply = supply->next)
		xt_supply_withdraw(supply);
	xt_meter_unlock_with_device(meter);
	return is_held ? HELD : is_drained ? WITHDRAWN : STILL_RUNNING;
}

static void withdraw(struct xt_meter *meter, bool opens_streamer)
{
	int64_t deadline = xt_clock_read(CLOCK_MONOTONIC) + HANDOVER_PATIENCE;
	enum withdrawal state;

	while ((state = try_to_withdraw(meter)) == STILL_RUNNING && opens_streamer &&
	       xt_clock_read(CLOCK_MONOTONIC) < deadline)
		xt_nap(XT_MILLISECOND);
	if (state != WITHDRAWN && opens_streamer)
		xt_warn("the program opens a metric streamer on %s while %s the tracer's queries, so the "
			"driver may refuse it; run it without --metrics",
			xt_device_name(meter->plan->device).text,
			state == HELD ? "its command lists still hold" : "unfinished kernels still use");
}

static void mark_handed_over(const struct xt_plan *plan)
{
	for (size_t i = 0; i < xt_machine.devices.count; i++)
		if (xt_devices_overlap(xt_machine.plans[i].device, plan->device))
			xt_machine.plans[i].is_handed_over = true;
}

static void leave_counters(const struct xt_plan *plan)
{
	xt_harvest_catch_up();
	xt_metrics_flush();
	pthread_mutex_lock(&xt_machine.lock);
	mark_handed_over(plan);
	/* Stopping on a whole card stops the counters of its other tiles too. */
	for (const struct xt_meter *meter = meters; meter; meter = meter->next)
		if (meter->plan->is_handed_over && !meter->refusal && meter->plan->device->tiles > 1)
			mark_handed_over(meter->plan);
	for (struct xt_meter *meter = meters; meter; meter = meter->next)
		if (meter->plan->is_handed_over)
			stop_measuring(meter);
	xt_sampler_hand_over();
	pthread_mutex_unlock(&xt_machine.lock);
	if (plan->device->selected)
		xt_warn("the program uses the counters of %s itself, so they are left to it from here on",
			xt_device_name(plan->device).text);
}

/* A card is marked as soon as one of its tiles is, which says nothing of its other tiles. */
static bool is_wholly_handed_over(const struct xt_plan *plan)
{
	for (size_t i = 0; i < xt_machine.devices.count; i++)
		if (xt_devices_overlap(xt_machine.plans[i].device, plan->device) &&
		    !xt_machine.plans[i].is_handed_over)
			return false;
	return true;
}

void xt_metrics_hand_over(ze_device_handle_t device, bool opens_streamer)
{
	bool counts = xt_metrics_are_on && xt_counting_of(&xt_settings) != XT_COUNT_NOTHING;
	const struct xt_plan *plan = counts ? xt_plan_find(device) : NULL;

	if (!plan)
		return;
	if (!is_wholly_handed_over(plan))
		leave_counters(plan);
	for (struct xt_meter *meter = meters; meter; meter = meter->next)
		if (xt_devices_overlap(meter->plan->device, plan->device))
			withdraw(meter, opens_streamer);
}
