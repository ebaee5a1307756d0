/* The life of a query, from its pool in the driver to its last reading. */
#include <stdlib.h>

#include "collector/level_zero/metrics/meter.h"
#include "collector/level_zero/objects/driver.h"
#include "common/inlining.h"

enum {
	QUERIES_PER_BLOCK = 256,
	MOST_QUERIES = 32768, /* of one group in one context; each holds device memory */
	EAGER_TRIES = 3,      /* after which a driver that gives no more is asked only now and then */
	RETRY_PERIOD = 256,
	MOST_NEVER_RUN = 64,
	QUERY_OBJECT_BYTES = 384, /* about what the driver keeps behind the handle */
};

struct xt_query_block {
	struct xt_query_block *next;
	zet_metric_query_pool_handle_t handle; /* NULL once it is destroyed */
	uint32_t count;
	struct xt_query queries[QUERIES_PER_BLOCK];
};

static bool add_block(struct xt_query_supply *supply, struct xt_query_store *store)
{
	struct xt_meter *meter = supply->meter;
	zet_metric_query_pool_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC,
					     .type = ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE,
					     .count = QUERIES_PER_BLOCK};
	struct xt_query_block *block = calloc(1, sizeof *block);
	ze_result_t result =
		block ? XT_ZE(zetMetricQueryPoolCreate)(supply->pool->context, meter->device->info.handle,
							meter->plan->layouts[meter->active]->handle, &desc,
							&block->handle)
		      : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;

	if (result != ZE_RESULT_SUCCESS) {
		free(block);
		xt_meter_note_failure(meter, XT_zetMetricQueryPoolCreate, result);
		return false;
	}
	block->next = store->blocks;
	store->blocks = block;
	meter->has_worked = true;
	return true;
}

static struct xt_query *create(struct xt_query_supply *supply, struct xt_query_store *store)
{
	struct xt_meter *meter = supply->meter;

	if (store->count == MOST_QUERIES ||
	    (meter->failures >= EAGER_TRIES && ++meter->failures % RETRY_PERIOD))
		return NULL;
	if (store->count % QUERIES_PER_BLOCK == 0 && !(store->blocks && !store->blocks->count) &&
	    !add_block(supply, store))
		return NULL;

	struct xt_query_block *block = store->blocks;
	struct xt_query *query = &block->queries[block->count];
	ze_result_t result = XT_ZE(zetMetricQueryCreate)(block->handle, block->count, &query->handle);

	if (result != ZE_RESULT_SUCCESS) {
		xt_meter_note_failure(meter, XT_zetMetricQueryCreate, result);
		return NULL;
	}
	meter->failures = 0;
	block->count++;
	store->count++;
	query->supply = supply;
	query->meter = meter;
	query->layout = meter->active;
	return query;
}

void xt_query_prefetch(const struct xt_query *query)
{
	xt_prefetch(query->handle, QUERY_OBJECT_BYTES);
}

/* These two are under the meter's lock. */
static void list_as_open(struct xt_meter *meter, struct xt_query *query)
{
	query->is_listed = true;
	query->older = meter->newest;
	query->newer = NULL;
	*(meter->newest ? &meter->newest->newer : &meter->oldest) = query;
	meter->newest = query;
	meter->open_count++;
}

static void unlist(struct xt_meter *meter, struct xt_query *query)
{
	if (!query->is_listed)
		return;
	*(query->older ? &query->older->newer : &meter->oldest) = query->newer;
	*(query->newer ? &query->newer->older : &meter->newest) = query->older;
	query->is_listed = false;
	meter->open_count--;
}

struct xt_query *xt_supply_take(struct xt_query_supply *supply, bool is_recorded)
{
	struct xt_meter *meter = supply->meter;
	struct xt_query_store *store = &supply->stores[meter->active];
	struct xt_query *query = store->spare;

	if (query)
		store->spare = query->newer;
	else if (!(query = create(supply, store)))
		return NULL;
	if (store->spare) {
		xt_query_prefetch(store->spare);
		xt_prefetch(store->spare->newer, sizeof *query);
	}
	atomic_store_explicit(&query->done, NULL, memory_order_relaxed);
	query->is_stale = query->follows_unfinished_run = false;
	query->is_recorded = is_recorded;
	query->counts_for = meter->active;
	meter->recorded += is_recorded;
	if (!is_recorded)
		list_as_open(meter, query);
	return query;
}

void xt_query_reopen(struct xt_query *query, bool follows_unfinished_run)
{
	xt_sample_free(query->early);
	query->early = NULL;
	query->follows_unfinished_run = follows_unfinished_run;
	unlist(query->meter, query);
	list_as_open(query->meter, query);
}

/* Under the meter's lock. */
static void close_query(struct xt_meter *meter, struct xt_query *query)
{
	meter->recorded -= query->is_recorded;
	query->is_recorded = false;
	unlist(meter, query);
}

/* Under both locks. */
static void close_released(struct xt_meter *meter)
{
	while (meter->released.count) {
		struct xt_query *query = meter->released.items[--meter->released.count];
		struct xt_query_store *store = &query->supply->stores[query->layout];

		close_query(meter, query);
		if (query->is_reusable) {
			query->newer = store->spare;
			store->spare = query;
		}
	}
}

/* While a kernel waits, for an event or behind another list's work, it could be running for all that the
 * harvester can see, and the other lists' queries would be in doubt. */
static void mark_start(struct xt_query *query, struct xt_list *list, bool has_waits)
{
	uint32_t stream = list->stream->number, last = query->meter->last_stream;

	if (last != stream)
		query->meter->last_stream = stream;
	if (!has_waits && (!last || last == stream))
		return;

	struct xt_timer *timer = xt_timer_take(list->pool, &list->timers);

	if (timer && XT_TRY(zeCommandListAppendSignalEvent, xt_list_handle(list), timer->event))
		query->reached = timer;
}

XT_RARE bool xt_query_begin(struct xt_query *query, struct xt_list *list, uint32_t wait_count,
			    ze_event_handle_t *waits)
{
	ze_command_list_handle_t handle = xt_list_handle(list);

	query->has_begun = false;
	if (wait_count && !XT_TRY(zeCommandListAppendWaitOnEvents, handle, wait_count, waits))
		return false;
	if (list->stream)
		mark_start(query, list, wait_count);
	return query->has_begun = XT_TRY(zetCommandListAppendMetricQueryBegin, handle, query->handle);
}

bool xt_query_is_waiting(const struct xt_query *query)
{
	return query->reached && xt_event_poll(query->reached->event) == ZE_RESULT_NOT_READY;
}

/* The harvester may see `done` signalled, and give the query to another kernel, before the append returns. */
XT_RARE bool xt_query_end(struct xt_query *query, ze_command_list_handle_t list, ze_event_handle_t done)
{
	if (!query->has_begun)
		return false;
	atomic_store_explicit(&query->done, done, memory_order_release);
	if (XT_TRY(zetCommandListAppendMetricQueryEnd, list, query->handle, done, 0, NULL))
		return true;
	query->done = NULL;
	return false;
}

bool xt_meter_drain(struct xt_meter *meter)
{
	close_released(meter);
	for (struct xt_query *query; (query = meter->oldest);) {
		ze_event_handle_t done = query->done;

		if (!done || query->follows_unfinished_run || query->supply->pool->is_closed ||
		    xt_event_poll(done) != ZE_RESULT_SUCCESS)
			return false;
		query->early = xt_sample_read(query);
		unlist(meter, query);
	}
	return true;
}

/* Intel's library remembers which other reports lay inside a query, such as the periodic ones, and would use
 * them for every later run too. It forgets them only when the query's start is appended, so this appends the
 * query to a list that never runs. That erases its data: no run of it may be under way. */
static bool renew(struct xt_query *query)
{
	struct xt_query_supply *supply = query->supply;
	ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};

	if (!supply->never_run && !XT_TRY(zeCommandListCreate, supply->pool->context,
					  query->meter->device->info.handle, &desc, &supply->never_run)) {
		supply->never_run = NULL;
		return false;
	}
	if (++supply->never_run_count % MOST_NEVER_RUN == 0)
		XT_ZE(zeCommandListReset)(supply->never_run);
	/* A query around nothing would be flagged as faulty. */
	return XT_TRY(zetCommandListAppendMetricQueryBegin, supply->never_run, query->handle) &&
	       XT_TRY(zeCommandListAppendBarrier, supply->never_run, NULL, 0, NULL) &&
	       XT_TRY(zetCommandListAppendMetricQueryEnd, supply->never_run, query->handle, NULL, 0, NULL);
}

struct xt_sample *xt_query_read(struct xt_query *query)
{
	struct xt_sample *sample = query->early ?: xt_sample_read(query);

	query->early = NULL;
	if (query->is_recorded && query->meter->plan->count > 1) {
		pthread_mutex_lock(&query->meter->lock);
		unlist(query->meter, query);
		pthread_mutex_unlock(&query->meter->lock);
	}
	if (query->is_recorded && query->done && query->meter->refusal != XT_GAP_HANDED_OVER)
		query->is_stale = !renew(query);
	return sample;
}

void xt_query_release(struct xt_pool *pool, struct xt_query *query, bool is_idle)
{
	if (pool->is_closed)
		return;

	struct xt_meter *meter = query->meter;

	xt_timer_release(pool, query->reached, is_idle);
	query->reached = NULL;
	query->is_reusable = is_idle && query->handle && XT_TRY(zetMetricQueryReset, query->handle);
	xt_sample_free(query->early);
	query->early = NULL;
	meter->released.items[meter->released.count++] = query;
	if (is_idle && !query->is_recorded && meter->released.count < XT_CACHE_SIZE)
		return;
	pthread_mutex_lock(&meter->lock);
	meter->has_strays |= !is_idle;
	close_released(meter);
	pthread_mutex_unlock(&meter->lock);
}

void xt_supply_withdraw(struct xt_query_supply *supply)
{
	if (supply->never_run)
		XT_ZE(zeCommandListDestroy)(supply->never_run);
	supply->never_run = NULL;
	for (size_t layout = 0; layout < supply->store_count; layout++) {
		for (struct xt_query_block *block = supply->stores[layout].blocks; block && block->handle;
		     block = block->next) {
			for (uint32_t i = 0; i < block->count; i++) {
				XT_ZE(zetMetricQueryDestroy)(block->queries[i].handle);
				block->queries[i].handle = NULL;
			}
			XT_ZE(zetMetricQueryPoolDestroy)(block->handle);
			block->handle = NULL;
		}
	}
}

static void free_blocks(struct xt_meter *meter, struct xt_query_block *block)
{
	for (struct xt_query_block *next; block; block = next) {
		next = block->next;
		for (uint32_t i = 0; i < block->count; i++) {
			close_query(meter, &block->queries[i]);
			xt_sample_free(block->queries[i].early);
		}
		free(block);
	}
}

void xt_metrics_close_pool(struct xt_pool *pool)
{
	struct xt_query_supply *supply = atomic_exchange(&pool->queries, NULL);

	if (!supply)
		return;

	struct xt_meter *meter = supply->meter;
	struct xt_query_supply **link = &meter->supplies;

	xt_meter_lock_with_device(meter);
	while (*link != supply)
		link = &(*link)->next;
	*link = supply->next;
	close_released(meter);
	xt_supply_withdraw(supply);
	for (size_t layout = 0; layout < supply->store_count; layout++)
		free_blocks(meter, supply->stores[layout].blocks);
	xt_meter_unlock_with_device(meter);
	free(supply);
}
