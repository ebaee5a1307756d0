/* Which launches are measured, and with which group. */
#include "collector/core/settings.h"
#include "collector/level_zero/metrics/meter.h"
#include "collector/level_zero/objects/driver.h"
#include "collector/level_zero/replay/recording.h"
#include "common/metrics/request.h"

/* A program that never waits always has queries open, so the group can change only if launches go unmeasured
 * for a while. That is done for a kernel that has had the active group LEAD times and another one never. It
 * may cost FREE_PASSES launches, and one more for every LAUNCHES_PER_PASS that are measured. */
enum { LEAD = 4, FREE_PASSES = 256, LAUNCHES_PER_PASS = 8 };

/* The group that the shape has had least; of equals, that which the name has had least, and then the first.
 */
static size_t least_measured(const struct xt_meter *meter, const struct xt_kernel_tally *tally)
{
	const struct xt_kernel_tally *name = tally->of_name;
	size_t least = 0;

	for (size_t i = 1; i < meter->plan->count; i++)
		if (tally->groups[i].queries != tally->groups[least].queries
			    ? tally->groups[i].queries < tally->groups[least].queries
			    : name->groups[i].queries < name->groups[least].queries)
			least = i;
	return least;
}

static bool is_well_ahead(const struct xt_kernel_tally *tally, size_t layout, size_t other)
{
	return tally->groups[layout].queries > tally->groups[other].queries * 5 / 4;
}

/* A change of group makes the driver program the hardware, so changes get rarer as launches add up. A
 * kernel's first launch gets the first group, which tells most. */
static size_t wanted_layout(const struct xt_meter *meter, const struct xt_kernel_tally *tally)
{
	size_t least = least_measured(meter, tally), active = meter->active;
	bool is_new = !tally->groups[active].queries && (!tally->of_name->groups[least].queries ||
							 is_well_ahead(tally->of_name, active, least));

	return is_new || is_well_ahead(tally, active, least) ? least : active;
}

static void count_query(struct xt_meter *meter, struct xt_query *query)
{
	struct xt_kernel_tally *tally = query->tally;

	query->counts_for = meter->active;
	tally->groups[meter->active].queries++;
	tally->of_name->groups[meter->active].queries += tally != tally->of_name;
	if (!tally->of_name->is_due && meter->plan->count > 1)
		tally->of_name->is_due = true;
	meter->measured++;
}

/* Whether to leave this launch unmeasured, so that the open queries can end. */
static bool passes_over(struct xt_meter *meter, const struct xt_kernel_tally *tally, size_t wanted)
{
	const struct xt_kernel_tally *name = tally->of_name;
	uint64_t allowed = FREE_PASSES + meter->measured / LAUNCHES_PER_PASS - meter->passed_over;

	if (!name->groups[wanted].queries && name->groups[meter->active].queries >= LEAD &&
	    allowed > 2 * meter->open_count)
		meter->is_changing = true;
	meter->is_changing &= allowed > 0;
	if (!meter->is_changing || !name->groups[meter->active].queries)
		return false;
	meter->passed_over++;
	return true;
}

/* Under both locks. */
static bool change_group(struct xt_meter *meter, size_t wanted)
{
	if (!xt_meter_drain(meter))
		return false;
	meter->active = wanted;
	meter->is_changing = false;
	return true;
}

/* May let go of the meter's lock for a moment. Returns whether the launch is to be measured, with the active
 * layout. */
static bool take_turn(struct xt_meter *meter, const struct xt_kernel_tally *tally)
{
	size_t wanted = wanted_layout(meter, tally);

	if (wanted == meter->active && !meter->is_changing)
		return true;
	if (!meter->is_changing)
		meter->awaited = wanted;
	pthread_mutex_unlock(&meter->lock);
	xt_meter_lock_with_device(meter);

	bool has_changed = change_group(meter, meter->awaited);

	pthread_mutex_unlock(&meter->device->base.lock);
	return has_changed || !passes_over(meter, tally, wanted);
}

static bool activate(struct xt_query_supply *supply)
{
	struct xt_meter *meter = supply->meter;
	zet_metric_group_handle_t group = meter->plan->layouts[meter->active]->handle;
	ze_result_t result = XT_ZE(zetContextActivateMetricGroups)(supply->pool->context,
								   meter->device->info.handle, 1, &group);

	if (result != ZE_RESULT_SUCCESS) {
		xt_meter_note_failure(meter, XT_zetContextActivateMetricGroups, result);
		return false;
	}
	for (struct xt_query_supply *other = meter->supplies; other; other = other->next)
		if (other->activated != meter->active + 1)
			other->activated = 0;
	supply->activated = meter->active + 1;
	meter->device->base.submitters.is_activating = true;
	return true;
}

static bool is_ready(struct xt_query_supply *supply)
{
	return !supply->meter->refusal &&
	       (supply->activated == supply->meter->active + 1 || activate(supply));
}

/* Under the meter's lock. With a query, the outcome is that of a run whose query is never read. */
static enum xt_metric_outcome take(struct xt_query_supply *supply, const struct xt_list *list,
				   const struct xt_launch *launch, bool is_in_graph, struct xt_query **query)
{
	struct xt_meter *meter = supply->meter;
	struct xt_kernel_tally *tally = xt_kernel_tally_of(&meter->tallies, meter->plan, launch);

	if (!tally)
		return XT_GAP_NO_QUERY;
	if (!tally->of_name->is_wanted || tally->of_name->launches++ % xt_settings.metrics_every)
		return XT_METRICS_FILTERED;
	if (is_in_graph || list->next_is_mutable)
		return XT_GAP_UNSUPPORTED_LAUNCH;
	if (list->is_immediate && meter->plan->count > 1 && !take_turn(meter, tally))
		return XT_GAP_SWITCHING_GROUP;
	if (!is_ready(supply))
		return meter->refusal ?: XT_GAP_DRIVER_ERROR;
	*query = xt_supply_take(supply, !list->is_immediate);
	if (!*query)
		return meter->refusal ?: XT_GAP_NO_QUERY;
	(*query)->tally = tally;
	if (!list->is_immediate)
		return XT_GAP_REPLAY_OVERLAP;
	count_query(meter, *query);
	return XT_GAP_REPORT_LOST;
}

/* What a query writes into a list is the same for every group. So a run counts for the group that is active
 * when it is submitted. */
void xt_queries_run(const struct xt_recording *recording, bool may_change_group, bool follows_unfinished_run)
{
	struct xt_query_supply *supply = recording->pool->queries;
	struct xt_meter *meter = supply->meter;
	const struct xt_step *end = recording->steps + recording->count - recording->late_count;

	if (meter->plan->count < 2 || meter->refusal)
		return;
	xt_meter_lock_with_device(meter);

	size_t wanted = meter->active;
	bool has_queries = false;

	for (const struct xt_step *step = recording->steps; step < end && wanted == meter->active; step++) {
		has_queries |= step->probe.query != NULL;
		if (step->probe.query)
			wanted = wanted_layout(meter, step->probe.query->tally);
	}
	if (wanted != meter->active && may_change_group && !follows_unfinished_run)
		change_group(meter, wanted);

	bool is_counted = has_queries && is_ready(supply);

	for (const struct xt_step *step = recording->steps; step < end; step++) {
		struct xt_query *query = step->probe.query;

		if (!query)
			continue;
		xt_query_reopen(query, follows_unfinished_run);
		query->is_stale |= !is_counted;
		count_query(meter, query);
	}
	xt_meter_unlock_with_device(meter);
}

struct xt_query *xt_query_take(const struct xt_list *list, struct xt_work *work, bool is_in_graph)
{
	struct xt_query_supply *supply = list->pool->queries;
	struct xt_query *query = NULL;

	if (!supply)
		supply = xt_supply_open(list->pool);
	if (xt_counting_of(&xt_settings) != XT_COUNT_PER_KERNEL || list->is_copy_engine)
		return NULL;
	work->metric_outcome = supply ? supply->meter->refusal : XT_GAP_NO_QUERY;
	if (!supply || work->metric_outcome)
		return NULL;
	pthread_mutex_lock(&supply->meter->lock);
	work->metric_outcome = take(supply, list, &work->launch, is_in_graph, &query);
	pthread_mutex_unlock(&supply->meter->lock);
	work->is_serialised = query && !list->is_in_order;
	return query;
}

void xt_query_give_back(struct xt_pool *pool, struct xt_query **query, struct xt_work *work)
{
	xt_pool_lock(pool);
	xt_query_release(pool, *query, true);
	xt_pool_unlock(pool);
	*query = NULL;
	work->metric_outcome = XT_GAP_NO_QUERY;
	work->is_serialised = false;
}
