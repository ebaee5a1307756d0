/* Metric queries. A query counts all compute work that its tiles finish between Begin and End, from any
 * queue. */
#include <string.h>

#include "faults.h"
#include "list.h"
#include "metric.h"
#include "settings.h"

#define BYTES_PER_QUERY 1024
#define REPORT_PERIOD_NS 100000000

struct sim_query_pool {
	struct sim_object object;
	struct sim_metric_group *group;
	struct sim_device *device;
	uint32_t count, live_queries;
};

struct sim_query {
	struct sim_object object;
	struct sim_ref pool;
	struct sim_metric_group *group;
	atomic_uint jobs; /* Begins and Ends that are submitted and not yet finished */
	enum { EMPTY, COUNTING, COMPLETE } state;
	uint64_t begin_time;
	const struct sim_group_type *counts_for;
	/* As in Intel's library, reading a run that holds a periodic report spoils all later runs, until
	 * Begin is appended again. */
	bool holds_periodic_report, is_spoilt;
	union sim_counters at_begin[SIM_MAX_TILES];
	struct sim_report reports[SIM_MAX_TILES];
};

ze_result_t zetMetricQueryPoolCreate(zet_context_handle_t context_handle, zet_device_handle_t device_handle,
				     zet_metric_group_handle_t group_handle,
				     const zet_metric_query_pool_desc_t *desc,
				     zet_metric_query_pool_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(context, context, context_handle);
	SIM_GET(device, device, device_handle);
	SIM_GET(metric_group, group, group_handle);
	if (group->device != device)
		return sim_misuse("metric group %p belongs to another device", (void *)group);
	if (group->type->sampling != SIM_EVENT_BASED || desc->count == 0)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (desc->type != ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE)
		return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	for (uint32_t i = 0; i < device->tile_count; i++) {
		if (sim_unit_of(device->tiles[i])->streams[SIM_COUNTERS])
			return ZE_RESULT_ERROR_NOT_AVAILABLE;
	}
	if (!sim_fault_take_memory((size_t)desc->count * BYTES_PER_QUERY))
		return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
	struct sim_query_pool *pool = SIM_NEW(query_pool, context);

	pool->group = group;
	pool->device = device;
	pool->count = desc->count;
	for (uint32_t i = 0; i < device->tile_count; i++)
		sim_unit_of(device->tiles[i])->query_pools++;
	context->pool_count++;
	*created = (zet_metric_query_pool_handle_t)pool;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricQueryPoolDestroy(zet_metric_query_pool_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(query_pool, pool, handle);
	struct sim_context *context = sim_ref_get(pool->object.context);

	if (pool->live_queries)
		sim_misuse("pool %p still has %u queries", (void *)pool, pool->live_queries);
	for (uint32_t i = 0; i < pool->device->tile_count; i++)
		sim_unit_of(pool->device->tiles[i])->query_pools--;
	context->pool_count--;
	sim_fault_return_memory((size_t)pool->count * BYTES_PER_QUERY);
	sim_object_destroy(&pool->object);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricQueryCreate(zet_metric_query_pool_handle_t handle, uint32_t index,
				 zet_metric_query_handle_t *created)
{
	SIM_ENTER();
	SIM_GET(query_pool, pool, handle);
	if (index >= pool->count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	struct sim_query *query = SIM_NEW(query, pool->object.context.object);

	query->pool = sim_ref_to(pool);
	query->group = pool->group;
	pool->live_queries++;
	*created = (zet_metric_query_handle_t)query;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zetMetricQueryDestroy(zet_metric_query_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(query, query, handle);
	struct sim_query_pool *pool = sim_ref_get(query->pool);

	if (pool)
		pool->live_queries--;
	sim_object_destroy(&query->object);
	return ZE_RESULT_SUCCESS;
}

static bool is_at_rest(zet_metric_query_handle_t handle)
{
	const struct sim_query *query = SIM_PEEK(query, handle);

	return query && !query->jobs;
}

/* Like the real one, this leaves the old data in place. */
ze_result_t zetMetricQueryReset(zet_metric_query_handle_t handle)
{
	SIM_ENTER_UNLESS(is_at_rest(handle));
	SIM_GET(query, query, handle);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t append_query(zet_command_list_handle_t list_handle, zet_metric_query_handle_t query_handle,
				enum sim_action action, struct sim_sync sync)
{
	SIM_GET(list, list, list_handle);
	SIM_GET(query, query, query_handle);
	struct sim_command command = {.action = action,
				      .after_earlier = sync.wait_count == 0,
				      .before_later = true,
				      .query = sim_ref_to(query)};

	SIM_TRY(sim_list_check_compute(list, "a metric query"));
	SIM_TRY(sim_check_same_context(&query->object, &list->object, "query"));
	if (!sim_ref_get(query->pool))
		return sim_misuse("the pool of query %p was destroyed", (void *)query);
	if (query->group->device != list->device)
		return sim_misuse("query %p belongs to another device", (void *)query);
	if (action == SIM_QUERY_BEGIN) {
		query->state = EMPTY;
		query->is_spoilt = false;
	}
	return sim_list_append(list, &command, sync);
}

ze_result_t zetCommandListAppendMetricQueryBegin(zet_command_list_handle_t list,
						 zet_metric_query_handle_t query)
{
	SIM_ENTER();
	return append_query(list, query, SIM_QUERY_BEGIN, SIM_NO_SYNC);
}

ze_result_t zetCommandListAppendMetricQueryEnd(zet_command_list_handle_t list,
					       zet_metric_query_handle_t query, ze_event_handle_t signal,
					       uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return append_query(list, query, SIM_QUERY_END, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zetCommandListAppendMetricMemoryBarrier(zet_command_list_handle_t handle)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	struct sim_command command = {.action = SIM_MARK, .after_earlier = true, .before_later = true};

	return sim_list_append(list, &command, SIM_NO_SYNC);
}

static struct sim_query *find_running(struct sim_ref ref)
{
	struct sim_query *query = sim_ref_get(ref);

	if (!query)
		sim_misuse("query %p was destroyed before the device was done with it", (void *)ref.object);
	return query;
}

void sim_query_submit(const struct sim_command *command)
{
	struct sim_query *query = sim_ref_get(command->query);
	const struct sim_device *device = query->group->device;

	sim_count(&query->jobs, 1);
	for (uint32_t i = 0; i < device->tile_count && command->action == SIM_QUERY_BEGIN; i++) {
		struct sim_unit *unit = sim_unit_of(device->tiles[i]);

		unit->programmed = unit->activated[SIM_COUNTERS];
	}
}

/* As on Intel's stack, a query counts for this group, whichever its pool was made for. NULL if there is none.
 */
static const struct sim_group_type *programmed_on(const struct sim_device *device)
{
	const struct sim_group_type *type = sim_unit_of(device->tiles[0])->programmed;

	return sim_unit_of(device->tiles[device->tile_count - 1])->programmed == type ? type : NULL;
}

void sim_query_begin(struct sim_ref ref, uint64_t time)
{
	struct sim_query *query = find_running(ref);

	if (!query)
		return;
	const struct sim_device *device = query->group->device;

	query->counts_for = programmed_on(device);
	query->state = query->counts_for ? COUNTING : EMPTY;
	query->begin_time = time;
	for (uint32_t i = 0; i < device->tile_count; i++)
		query->at_begin[i] = device->tiles[i]->counters;
	sim_count(&query->jobs, -1);
}

static union sim_counters counted_since(const union sim_counters *now, const union sim_counters *then)
{
	union sim_counters since;

	for (size_t i = 0; i < SIM_COUNT(since.all); i++)
		since.all[i] = now->all[i] - then->all[i];
	return since;
}

void sim_query_end(struct sim_ref ref, uint64_t time)
{
	struct sim_query *query = find_running(ref);

	if (!query)
		return;
	const struct sim_device *device = query->group->device;
	bool is_lost = sim_fault_loses_report();

	query->state =
		query->state == COUNTING && programmed_on(device) == query->counts_for ? COMPLETE : EMPTY;
	query->holds_periodic_report = query->begin_time / REPORT_PERIOD_NS != time / REPORT_PERIOD_NS;
	for (uint32_t i = 0; i < device->tile_count; i++) {
		const struct sim_tile *tile = device->tiles[i];

		query->reports[i] = sim_report_of(tile, query->begin_time, time);
		query->reports[i].counted_for = query->counts_for;
		query->reports[i].counted = query->is_spoilt
						    ? tile->counters
						    : counted_since(&tile->counters, &query->at_begin[i]);
		query->reports[i].counted.busy_ns += (uint64_t)sim_settings.query_end_ns;
	}
	if (is_lost) {
		query->reports[device->tile_count - 1] =
			(struct sim_report){.magic = SIM_REPORT_MAGIC, .is_lost = true};
	}
	sim_count(&query->jobs, -1);
}

/* Never waits. As on the real driver, the size is always known and every failure is ZE_RESULT_ERROR_UNKNOWN.
 */
ze_result_t zetMetricQueryGetData(zet_metric_query_handle_t handle, size_t *size, uint8_t *raw)
{
	SIM_ENTER_UNLESS(is_at_rest(handle));
	SIM_GET(query, query, handle);
	const struct sim_device *device = query->group->device;
	size_t header_size = sim_raw_header_size(device);
	size_t needed = header_size + device->tile_count * sizeof(struct sim_report);

	if (*size && raw) {
		if (*size < needed || query->state != COMPLETE)
			return ZE_RESULT_ERROR_UNKNOWN;
		memcpy(raw, &(struct sim_raw_header){SIM_HEADER_MAGIC, {1, 1}}, header_size);
		memcpy(raw + header_size, query->reports, needed - header_size);
		query->is_spoilt |= query->holds_periodic_report;
	}
	*size = needed;
	return ZE_RESULT_SUCCESS;
}
