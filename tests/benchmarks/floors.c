/* The driver's calls that exact times need, and nothing else of a tracer's: workloads floor NAME COUNT
 * TIMING. */
#include <fcntl.h>
#include <level_zero/zet_api.h>
#include <sys/uio.h>

#include "common/libc.h"
#include "tests/benchmarks/launching.h"
#include "writer/pace.h"

enum { MOST_GROUPS = 256, MOST_RAW_BYTES = 4096, MOST_METRICS = 256 };
enum { DIRECT_BATCH = 4 << 20 };

static long count;
static enum timing timing;

/* As the tracer's timers, which have been on a regular list and so never turn counter-based. */
static ze_event_handle_t *create_timers(ze_event_scope_flags_t scope)
{
	ze_event_handle_t *timers =
		create_events_with(SYNC_PERIOD, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, scope);
	ze_command_list_handle_t never_run;

	ZE(zeCommandListCreate(gpu.context, gpu.device,
			       &(ze_command_list_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC},
			       &never_run));
	for (long i = 0; i < SYNC_PERIOD; i++)
		ZE(zeCommandListAppendSignalEvent(never_run, timers[i]));
	return timers;
}

/* With an event, the program waits for each launch and resets the event. */
static void time_launches(ze_event_handle_t event)
{
	ze_command_list_handle_t list = open_list(&gpu);
	ze_event_handle_t *timers = create_timers(0);
	ze_kernel_timestamp_result_t times;

	TIMED for (long i = 0; i < count; i++)
	{
		launch(list, gpu.kernels[0], timing == UNTIMED ? event : timers[i % SYNC_PERIOD], 0, NULL);
		if (event && timing != UNTIMED)
			ZE(zeCommandListAppendSignalEvent(list, event));
		if (event) {
			ZE(zeEventHostSynchronize(event, FOREVER));
			ZE(zeEventHostReset(event));
		} else {
			synchronize_now_and_then(list, i);
		}
		for (int j = 0; timing == READ && i % SYNC_PERIOD == SYNC_PERIOD - 1 && j < SYNC_PERIOD; j++)
			ZE(zeEventQueryKernelTimestamp(timers[j], &times));
	}
	free(timers);
}

static void launches(void)
{
	time_launches(NULL);
}

static void waits(void)
{
	ze_event_handle_t *event = create_events_with(1, 0, ZE_EVENT_SCOPE_FLAG_HOST);

	time_launches(*event);
	free(event);
}

static zet_metric_group_handle_t find_compute_basic(void)
{
	zet_metric_group_handle_t groups[MOST_GROUPS], *group = groups;
	zet_metric_group_properties_t found = {.stype = ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};
	uint32_t group_count = MOST_GROUPS;

	ZE(zetMetricGroupGet(gpu.device, &group_count, groups));
	for (;; group++) {
		REQUIRE(group < groups + group_count);
		ZE(zetMetricGroupGetProperties(*group, &found));
		if (!strcmp(found.name, "ComputeBasic") &&
		    found.samplingType & ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED)
			return *group;
	}
}

static void create_queries(zet_metric_group_handle_t group, zet_metric_query_handle_t queries[SYNC_PERIOD])
{
	zet_metric_query_pool_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC,
					     .count = SYNC_PERIOD};
	zet_metric_query_pool_handle_t pool;

	ZE(zetContextActivateMetricGroups(gpu.context, gpu.device, 1, &group));
	ZE(zetMetricQueryPoolCreate(gpu.context, gpu.device, group, &desc, &pool));
	for (uint32_t i = 0; i < SYNC_PERIOD; i++)
		ZE(zetMetricQueryCreate(pool, i, &queries[i]));
}

/* All in one calculation. The driver loses a few queries. */
static void read_queries(zet_metric_group_handle_t group, const zet_metric_query_handle_t *queries,
			 const ze_event_handle_t *timers, const ze_event_handle_t *ends)
{
	static uint8_t raw[SYNC_PERIOD * MOST_RAW_BYTES];
	static zet_typed_value_t values[SYNC_PERIOD * MOST_METRICS];
	ze_kernel_timestamp_result_t times;
	uint32_t value_count = COUNT(values);
	size_t size = 0, raw_size = 0;

	ZE(zetMetricQueryGetData(*queries, &raw_size, NULL));
	REQUIRE(raw_size <= MOST_RAW_BYTES);
	for (int i = 0; i < SYNC_PERIOD; i++) {
		ZE(zeEventQueryKernelTimestamp(timers[i], &times));
		ZE(zeEventHostReset(ends[i]));
		if (!zetMetricQueryGetData(queries[i], &(size_t){raw_size}, raw + size))
			size += raw_size;
	}
	ZE(zetMetricGroupCalculateMetricValues(group, ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, size,
					       raw, &value_count, values));
	REQUIRE(value_count > SYNC_PERIOD);
}

/* Without an event, the end of a query would wait in the list for the next launch. */
static void measure_launches(ze_command_list_handle_t list)
{
	zet_metric_group_handle_t group = find_compute_basic();
	ze_event_handle_t *timers = create_timers(0), *ends = create_timers(ZE_EVENT_SCOPE_FLAG_HOST);
	zet_metric_query_handle_t queries[SYNC_PERIOD];

	create_queries(group, queries);
	for (long i = 0; i < count; i++) {
		long slot = i % SYNC_PERIOD;

		ZE(zetCommandListAppendMetricQueryBegin(list, queries[slot]));
		launch(list, gpu.kernels[0], timers[slot], 0, NULL);
		ZE(zetCommandListAppendMetricQueryEnd(list, queries[slot], ends[slot], 0, NULL));
		synchronize_now_and_then(list, i);
		if (timing == READ && slot == SYNC_PERIOD - 1)
			read_queries(group, queries, timers, ends);
	}
	free(timers);
	free(ends);
}

static void metrics(void)
{
	if (timing == UNTIMED) {
		launches();
		return;
	}

	ze_command_list_handle_t list = open_list(&gpu);

	TIMED measure_launches(list);
}

/* The text of COUNT calls goes to a file. This counts elapsed time. */
static void write_with(int open_flags, int write_flags, long batch_bytes)
{
	enum { BYTES_OF_A_CALL = 211 };
	static _Alignas(4096) char batch[DIRECT_BATCH];
	int file = open("written", O_WRONLY | O_CREAT | O_EXCL | open_flags, 0600);

	memset(batch, ' ', sizeof batch);
	busy_ns = -xt_clock_read(CLOCK_MONOTONIC);
	for (long done = 0; done < count * BYTES_OF_A_CALL; done += batch_bytes) {
		(void)fallocate(file, FALLOC_FL_KEEP_SIZE, done, batch_bytes);
		REQUIRE(pwritev2(file, &(struct iovec){batch, (size_t)batch_bytes}, 1, done, write_flags) ==
			batch_bytes);
	}
	busy_ns += xt_clock_read(CLOCK_MONOTONIC);
	close(file);
}

static void writes(void)
{
	write_with(0, 0, XT_LEAST_BATCH);
}

static void uncached_writes(void)
{
	write_with(0, XT_RWF_DONTCACHE, XT_LEAST_BATCH);
}

static void direct_writes(void)
{
	write_with(O_DIRECT, 0, DIRECT_BATCH);
}

SCENARIO(floor)
{
	static const char *const names[] = {"launches", "waits",           "metrics",
					    "writes",   "uncached_writes", "direct_writes"};
	static void (*const workloads[])(void) = {launches, waits,           metrics,
						  writes,   uncached_writes, direct_writes};

	count = strtol(argument(1), NULL, 10);
	timing = (enum timing)strtol(argument(2), NULL, 10);
	REQUIRE(count > 0);
	workloads[choice(0, names, COUNT(names))]();
	print_cost(count);
}
