/* Which launches are measured, and with which group. */
#include "collector/core/intern.h"
#include "collector/core/settings.h"
#include "collector/level_zero/metrics/meter.h"
#include "collector/level_zero/objects/driver.h"
#include "common/message.h"
#include "common/metrics/request.h"

/* How far one group may get ahead of another for a kernel. Beyond that the kernel goes unmeasured, so that
 * the open queries end even in a program that never waits. */
enum { LONGEST_LEAD = 16 };

/* The kernels of one name on one device. */
struct measured_kernel {
	struct xt_handle handle;
	bool is_wanted;
	uint64_t launches;
	uint64_t measured[]; /* with each layout */
};

static struct measured_kernel *kernel_of(struct xt_meter *meter, xt_ref name)
{
	const void *key = (const void *)((uintptr_t)name + 1);
	struct measured_kernel *kernel = xt_handle_map_find(&meter->kernels, key);

	if (kernel)
		return kernel;
	kernel = xt_handle_map_claim(&meter->kernels,
				     sizeof *kernel + meter->plan->count * sizeof *kernel->measured);
	if (kernel) {
		const struct xt_kernel_name *known = xt_region_at(xt_region, name);

		kernel->is_wanted =
			xt_kernel_name_passes(&xt_settings.metrics_kernels, name ? known->text : "");
		xt_handle_map_publish(&meter->kernels, kernel, key);
	}
	return kernel;
}

/* The active one wins a tie. */
static size_t least_measured(const struct xt_meter *meter, const struct measured_kernel *kernel)
{
	size_t least = meter->active;

	for (size_t layout = 0; layout < meter->plan->count; layout++)
		if (kernel->measured[layout] < kernel->measured[least])
			least = layout;
	return least;
}

/* Lets go of the meter's lock for a moment. Returns whether the launch is to be measured with the active
 * layout. */
static bool take_turn(struct xt_meter *meter, const struct measured_kernel *kernel, size_t wanted)
{
	if (meter->recorded) {
		xt_warn("a command list that is recorded with metrics keeps its device on one group, so the "
			"other groups get no turn while it lasts; name one group for each run");
		return true;
	}
	pthread_mutex_unlock(&meter->lock);
	xt_meter_lock_with_device(meter);
	if (xt_meter_drain(meter))
		meter->active = wanted;
	pthread_mutex_unlock(&meter->device->base.lock);
	return kernel->measured[meter->active] < kernel->measured[wanted] + LONGEST_LEAD;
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

/* Under the meter's lock. With a query, the outcome is that of a run whose query is never read. */
static enum xt_metric_outcome take(struct xt_query_supply *supply, const struct xt_list *list, xt_ref name,
				   bool is_in_graph, struct xt_query **query)
{
	struct xt_meter *meter = supply->meter;
	struct measured_kernel *kernel = kernel_of(meter, name);

	if (!kernel)
		return XT_GAP_NO_QUERY;
	if (!kernel->is_wanted || kernel->launches++ % xt_settings.metrics_every)
		return XT_METRICS_FILTERED;
	if (is_in_graph || list->next_is_mutable)
		return XT_GAP_UNSUPPORTED_LAUNCH;

	size_t wanted = least_measured(meter, kernel);

	if (wanted != meter->active && !take_turn(meter, kernel, wanted))
		return XT_GAP_SWITCHING_GROUP;
	if (meter->refusal || (supply->activated != meter->active + 1 && !activate(supply)))
		return meter->refusal ?: XT_GAP_DRIVER_ERROR;
	*query = xt_supply_take(supply, !list->is_immediate);
	if (!*query)
		return meter->refusal ?: XT_GAP_NO_QUERY;
	kernel->measured[meter->active]++;
	return list->is_immediate ? XT_GAP_REPORT_LOST : XT_GAP_REPLAY_OVERLAP;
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
	work->metric_outcome = take(supply, list, work->launch.name, is_in_graph, &query);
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
