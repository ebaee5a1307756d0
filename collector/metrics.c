#include "collector/metrics.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "collector/driver.h"
#include "collector/session.h"
#include "common/message.h"
#include "common/process_state.h"
#include "common/text.h"

enum { QUERIES_PER_BLOCK = 64, MAX_GROUP_METRICS = XT_MAX_METRIC_VALUES / (XT_MAX_TILES + 1) };

struct column {
	xt_ref name; /* 0 for a metric that was not asked for */
	bool adds_up;
};

/* What is measured on one device. It stays for good. */
struct meter {
	struct meter *next;
	const struct xt_device *device;
	zet_metric_group_handle_t group; /* NULL if the device gives no metrics */
	uint32_t column_count;
	struct column columns[MAX_GROUP_METRICS];
};

struct xt_query {
	struct xt_query *next_spare;
	zet_metric_query_handle_t handle;
	const struct meter *meter;
	atomic_bool is_sound; /* all that was appended of it succeeded */
};

struct block {
	struct block *next;
	zet_metric_query_pool_handle_t handle;
	uint32_t count;
	struct xt_query queries[QUERIES_PER_BLOCK];
};

/* Guarded by the device's lock. */
struct xt_query_supply {
	const struct meter *meter; /* NULL if the context cannot be measured */
	struct block *blocks;
	struct xt_query *spare;
};

struct xt_sample {
	const struct meter *meter;
	size_t size;
	uint8_t raw[];
};

static struct {
	pthread_mutex_t lock; /* a leaf */
	struct meter *first;
} meters XT_PROCESS_STATE;

static bool library_offers(const char *soname, const char *symbol)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);

	return library && xt_next_dlsym()(library, symbol);
}

/* With the variable set and a library missing, Intel's driver would show the program no GPU at all. */
void xt_metrics_before_init(void)
{
	if (!xt_settings.metrics.count || getenv("ZET_ENABLE_METRICS") || getenv("ZE_ENABLE_ALT_DRIVERS"))
		return;
	if (library_offers("libigdmd.so.1", "OpenAdapterGroup") &&
	    library_offers("libigdml.so.1", "ContextCreate_1_0"))
		setenv("ZET_ENABLE_METRICS", "1", 0);
	dlerror();
}

static bool is_requested(const char *name)
{
	for (size_t i = 0; i < xt_settings.metrics.count; i++)
		if (xt_equal_ignoring_case(xt_settings.metrics.items[i], name))
			return true;
	return false;
}

static bool adds_up(const zet_metric_properties_t *metric)
{
	return (metric->metricType == ZET_METRIC_TYPE_EVENT ||
		metric->metricType == ZET_METRIC_TYPE_THROUGHPUT) &&
	       !xt_equal_ignoring_case(metric->resultUnits, "MHz");
}

/* Takes the group if it has all that was asked for. */
static void try_group(struct meter *meter, zet_metric_group_handle_t group)
{
	zet_metric_group_properties_t properties = {.stype = ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};
	zet_metric_handle_t handles[MAX_GROUP_METRICS];
	uint32_t count = MAX_GROUP_METRICS;

	if (!XT_TRY(zetMetricGroupGetProperties, group, &properties) ||
	    properties.samplingType != ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED ||
	    properties.metricCount > count || !XT_TRY(zetMetricGet, group, &count, handles))
		return;

	zet_metric_properties_t *metrics = calloc(count, sizeof *metrics);
	bool takes_all = is_requested(properties.name);
	size_t found = takes_all;

	for (uint32_t i = 0; metrics && i < count; i++) {
		metrics[i].stype = ZET_STRUCTURE_TYPE_METRIC_PROPERTIES;
		found += XT_TRY(zetMetricGetProperties, handles[i], &metrics[i]) &&
			 is_requested(metrics[i].name);
	}
	if (metrics && found >= xt_settings.metrics.count) {
		meter->group = group;
		meter->column_count = count;
	}
	for (uint32_t i = 0; metrics && i < meter->column_count; i++) {
		size_t size = strlen(metrics[i].name) + 1;
		xt_ref name = takes_all || is_requested(metrics[i].name) ? xt_region_allocate(size) : 0;

		if (name)
			memcpy(xt_region_at(xt_region, name), metrics[i].name, size);
		meter->columns[i] = (struct column){name, adds_up(&metrics[i])};
	}
	free(metrics);
}

static void find_group(struct meter *meter)
{
	const struct xt_device_info *device = &meter->device->info;
	uint32_t count = 0;

	if (xt_driver_require(device->driver, XT_zetDeviceEnableMetricsExp))
		XT_ZE(zetDeviceEnableMetricsExp)(device->handle);

	ze_result_t result = XT_ZE(zetMetricGroupGet)(device->handle, &count, NULL);

	if (result != ZE_RESULT_SUCCESS || !count) {
		xt_warn("no metrics: the driver has no metric groups (%s), as when libigdmd.so.1 or "
			"libigdml.so.1 is not installed; the timeline is not affected",
			xt_result_name(result));
		return;
	}

	zet_metric_group_handle_t *groups = calloc(count, sizeof(zet_metric_group_handle_t));

	if (groups && XT_TRY(zetMetricGroupGet, device->handle, &count, groups))
		for (uint32_t i = 0; i < count && !meter->group; i++)
			try_group(meter, groups[i]);
	free(groups);
	if (!meter->group)
		xt_warn("no metrics on %s: none of its groups has all that XPUTRACE_METRICS names",
			meter->device->label->model);
}

static const struct meter *meter_of(const struct xt_device *device)
{
	pthread_mutex_lock(&meters.lock);

	struct meter *meter = meters.first;

	while (meter && meter->device != device)
		meter = meter->next;
	if (!meter && (meter = calloc(1, sizeof *meter))) {
		meter->next = meters.first;
		meter->device = device;
		meters.first = meter;
		find_group(meter);
	}
	pthread_mutex_unlock(&meters.lock);
	return meter;
}

static struct xt_query_supply *open_supply(const struct xt_pool *pool)
{
	struct xt_query_supply *supply = calloc(1, sizeof *supply);
	const struct meter *meter = meter_of(pool->device);
	zet_metric_group_handle_t group = meter ? meter->group : NULL;

	if (supply && group &&
	    XT_TRY(zetContextActivateMetricGroups, pool->context, pool->device->info.handle, 1, &group))
		supply->meter = meter;
	return supply;
}

static bool add_block(const struct xt_pool *pool, struct xt_query_supply *supply)
{
	zet_metric_query_pool_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC,
					     .type = ZET_METRIC_QUERY_POOL_TYPE_PERFORMANCE,
					     .count = QUERIES_PER_BLOCK};
	struct block *block = calloc(1, sizeof *block);

	if (!block || !XT_TRY(zetMetricQueryPoolCreate, pool->context, pool->device->info.handle,
			      supply->meter->group, &desc, &block->handle)) {
		free(block);
		return false;
	}
	block->next = supply->blocks;
	supply->blocks = block;
	return true;
}

static struct xt_query *take_from(const struct xt_pool *pool, struct xt_query_supply *supply)
{
	struct xt_query *query = supply->spare;

	if (query) {
		supply->spare = query->next_spare;
		return query;
	}
	if ((!supply->blocks || supply->blocks->count == QUERIES_PER_BLOCK) && !add_block(pool, supply))
		return NULL;

	struct block *block = supply->blocks;

	query = &block->queries[block->count];
	if (!XT_TRY(zetMetricQueryCreate, block->handle, block->count, &query->handle))
		return NULL;
	query->meter = supply->meter;
	block->count++;
	return query;
}

struct xt_query *xt_query_take(struct xt_pool *pool, const struct xt_launch *launch)
{
	(void)launch;
	if (!xt_settings.metrics.count)
		return NULL;
	pthread_mutex_lock(&pool->device->lock);
	if (!pool->queries && !pool->is_closed)
		pool->queries = open_supply(pool);

	struct xt_query_supply *supply = pool->queries;
	struct xt_query *query = supply && supply->meter ? take_from(pool, supply) : NULL;

	pthread_mutex_unlock(&pool->device->lock);
	return query;
}

bool xt_query_begin(struct xt_query *query, ze_command_list_handle_t list, uint32_t wait_count,
		    ze_event_handle_t *waits)
{
	query->is_sound = (!wait_count || XT_TRY(zeCommandListAppendWaitOnEvents, list, wait_count, waits)) &&
			  XT_TRY(zetCommandListAppendMetricQueryBegin, list, query->handle);
	return query->is_sound;
}

bool xt_query_end(struct xt_query *query, ze_command_list_handle_t list, ze_event_handle_t done)
{
	if (query->is_sound &&
	    !XT_TRY(zetCommandListAppendMetricQueryEnd, list, query->handle, done, 0, NULL))
		query->is_sound = false;
	return query->is_sound;
}

struct xt_sample *xt_query_read(struct xt_query *query)
{
	size_t size = 0;

	if (!query || !query->is_sound || !XT_TRY(zetMetricQueryGetData, query->handle, &size, NULL))
		return NULL;

	struct xt_sample *sample = malloc(sizeof *sample + size);

	if (!sample || !XT_TRY(zetMetricQueryGetData, query->handle, &size, sample->raw)) {
		free(sample);
		return NULL;
	}
	sample->meter = query->meter;
	sample->size = size;
	return sample;
}

void xt_query_release(struct xt_pool *pool, struct xt_query *query, bool is_idle)
{
	if (!query || !is_idle || pool->is_closed || !XT_TRY(zetMetricQueryReset, query->handle))
		return;
	query->next_spare = pool->queries->spare;
	pool->queries->spare = query;
}

static struct xt_metric_value value_of(const zet_typed_value_t *typed, xt_ref name, int tile)
{
	struct xt_metric_value value = {.name = name, .tile = (int16_t)tile};

	value.is_real = typed->type == ZET_VALUE_TYPE_FLOAT32 || typed->type == ZET_VALUE_TYPE_FLOAT64;
	if (value.is_real)
		value.real = typed->type == ZET_VALUE_TYPE_FLOAT32 ? typed->value.fp32 : typed->value.fp64;
	else if (typed->type == ZET_VALUE_TYPE_UINT64)
		value.whole = typed->value.ui64;
	else
		value.whole = typed->type == ZET_VALUE_TYPE_UINT32 ? typed->value.ui32 : typed->value.b8;
	return value;
}

/* A kernel that is spread over tiles gets each tile's values, and as its own the sums of those that add up.
 */
size_t xt_sample_evaluate(const struct xt_sample *sample, struct xt_metric_value *values)
{
	static zet_typed_value_t typed[XT_MAX_TILES * MAX_GROUP_METRICS];
	const struct meter *meter = sample->meter;
	uint32_t tiles = XT_MAX_TILES, typed_count = XT_COUNT(typed), counts[XT_MAX_TILES];
	struct xt_metric_value *at = values;

	if (!XT_TRY(zetMetricGroupCalculateMultipleMetricValuesExp, meter->group,
		    ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, sample->size, sample->raw, &tiles,
		    &typed_count, counts, typed) ||
	    typed_count != tiles * meter->column_count)
		return 0;
	for (uint32_t i = 0; i < meter->column_count; i++) {
		const struct column *column = &meter->columns[i];
		struct xt_metric_value total = value_of(&typed[i], column->name, -1);

		for (uint32_t tile = 0; column->name && tiles > 1 && tile < tiles; tile++, at++) {
			*at = value_of(&typed[tile * meter->column_count + i], column->name, (int)tile);
			if (tile && total.is_real)
				total.real += at->real;
			else if (tile)
				total.whole += at->whole;
		}
		if (column->name && (tiles == 1 || column->adds_up))
			*at++ = total;
	}
	return (size_t)(at - values);
}

void xt_sample_free(struct xt_sample *sample)
{
	free(sample);
}

void xt_metrics_close_pool(struct xt_pool *pool)
{
	if (!pool->queries)
		return;
	for (struct block *block = pool->queries->blocks, *next; block; block = next) {
		next = block->next;
		for (uint32_t i = 0; i < block->count; i++)
			XT_ZE(zetMetricQueryDestroy)(block->queries[i].handle);
		XT_ZE(zetMetricQueryPoolDestroy)(block->handle);
		free(block);
	}
	free(pool->queries);
	pool->queries = NULL;
}
