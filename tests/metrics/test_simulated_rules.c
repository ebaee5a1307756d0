/* The simulator keeps to the rules of Intel's driver for streamers, created groups and sysman. */
#include <level_zero/zes_api.h>
#include <unistd.h>

#include "tests/sim/fixture.h"

#define EVENT_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED
#define TIME_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED
#define VALUES ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES
#define IN_USE(call) EXPECT(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, call)
#define TILES "ZET_ENABLE_METRICS=1"
#define CARDS TILES " ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"

/* In the order of a Max 1550's lists. */
enum { COMPUTE_OVER_TIME, COMPUTE_PER_KERNEL, MEMORY_OVER_TIME, MEMORY_PER_KERNEL, STALLS = 8, GROUP_COUNT };
enum { HITS, MISSES, THREADS, DISPATCHES, PROGRAMMABLE_COUNT };

static zet_metric_group_handle_t groups[GROUP_COUNT];
static zet_metric_streamer_handle_t streamer;
static zet_metric_query_pool_handle_t pool;
static uint8_t raw[1 << 16];

static void start_with_groups(const char *variables)
{
	start(variables);
	OK(zetMetricGroupGet(device, &(uint32_t){GROUP_COUNT}, groups));
}

static void activate(zet_metric_group_handle_t group)
{
	OK(zetContextActivateMetricGroups(context, device, group != NULL, &group));
}

static ze_result_t open_streamer(zet_metric_group_handle_t group)
{
	zet_metric_streamer_desc_t desc = {.notifyEveryNReports = 100, .samplingPeriod = 100000};

	return zetMetricStreamerOpen(context, device, group, &desc, NULL, &streamer);
}

static ze_result_t create_pool(void)
{
	return zetMetricQueryPoolCreate(context, device, groups[COMPUTE_PER_KERNEL],
					&(zet_metric_query_pool_desc_t){.count = 1}, &pool);
}

TEST(a_streamer_needs_an_active_time_based_group_and_the_counters_to_itself)
{
	start_with_groups(TILES);
	EXPECT(ZE_RESULT_NOT_READY, open_streamer(groups[COMPUTE_OVER_TIME]));
	activate(groups[COMPUTE_PER_KERNEL]);
	REFUSED(open_streamer(groups[COMPUTE_PER_KERNEL]));
	OK(create_pool());
	activate(groups[COMPUTE_OVER_TIME]);
	EXPECT(ZE_RESULT_ERROR_NOT_AVAILABLE, open_streamer(groups[COMPUTE_OVER_TIME]));
	OK(zetMetricQueryPoolDestroy(pool));
	OK(open_streamer(groups[COMPUTE_OVER_TIME]));
	EXPECT(ZE_RESULT_ERROR_NOT_AVAILABLE, create_pool());
	IN_USE(open_streamer(groups[COMPUTE_OVER_TIME]));
}

TEST_LOOP(a_query_counts_only_under_its_own_group_from_submission_to_end, 2)
{
	ze_command_list_handle_t list;
	zet_metric_query_handle_t query;
	ze_event_handle_t gate;

	start_with_groups(TILES);
	list = immediate_list(COMPUTE, IN_ORDER);
	gate = make_event(0);
	OK(create_pool());
	OK(zetMetricQueryCreate(pool, 0, &query));
	activate(groups[_i ? COMPUTE_PER_KERNEL : MEMORY_PER_KERNEL]);
	OK(zetCommandListAppendMetricQueryBegin(list, query));
	launch(list, 5, NULL, gate);
	OK(zetCommandListAppendMetricQueryEnd(list, query, NULL, 0, NULL));
	activate(groups[_i ? MEMORY_PER_KERNEL : COMPUTE_PER_KERNEL]);
	OK(zeEventHostSignal(gate));
	finish(list);
	EXPECT(ZE_RESULT_ERROR_UNKNOWN, zetMetricQueryGetData(query, &(size_t){sizeof raw}, raw));
}

TEST_LOOP(an_overflow_gives_data_on_a_tile_and_spoils_the_read_on_a_card, 2)
{
	size_t size = sizeof raw;

	start_with_groups(_i ? CARDS " XPUTRACE_SIM_STREAM_REPORTS=4"
			     : TILES " XPUTRACE_SIM_STREAM_REPORTS=4");
	activate(groups[COMPUTE_OVER_TIME]);
	OK(open_streamer(groups[COMPUTE_OVER_TIME]));
	usleep(2000);
	EXPECT(ZE_RESULT_WARNING_DROPPED_DATA, zetMetricStreamerReadData(streamer, UINT32_MAX, &size, raw));

	uint32_t sets = 0, count = 0;

	EXPECT(_i ? ZE_RESULT_ERROR_INVALID_SIZE : ZE_RESULT_SUCCESS,
	       zetMetricGroupCalculateMultipleMetricValuesExp(groups[COMPUTE_OVER_TIME], VALUES, size, raw,
							      &sets, &count, NULL, NULL));
	ck_assert_uint_eq(count, _i ? 0 : 4 * 22);
}

TEST(stall_rows_are_fewer_than_the_sizing_call_says)
{
	static zet_typed_value_t values[1000];
	ze_command_list_handle_t list;
	size_t size = sizeof raw;
	uint32_t count = 0;
	uint64_t address;

	start_with_groups(TILES " XPUTRACE_SIM_STREAM_REPORTS=1000000");
	activate(groups[STALLS]);
	OK(open_streamer(groups[STALLS]));
	launch(list = immediate_list(COMPUTE, IN_ORDER), 2000, NULL, NULL);
	finish(list);
	usleep(200);
	OK(zetMetricStreamerReadData(streamer, UINT32_MAX, &size, raw));
	OK(zetMetricGroupCalculateMetricValues(groups[STALLS], VALUES, size, raw, &count, NULL));
	ck_assert_uint_eq(count, 20 * 10);
	OK(zetMetricGroupCalculateMetricValues(groups[STALLS], VALUES, size, raw, &count, values));
	ck_assert_uint_eq(count, 4 * 10);
	OK(NEWER(zexKernelGetBaseAddress)(kernel, &address));
	ck_assert_uint_eq(8 * values[0].value.ui64, (uint32_t)address + 64);
}

static zet_metric_handle_t make_metric(int programmable, const char *name)
{
	zet_metric_programmable_exp_handle_t programmables[PROGRAMMABLE_COUNT];
	zet_metric_handle_t metric;

	OK(NEWER(zetMetricProgrammableGetExp)(device, &(uint32_t){PROGRAMMABLE_COUNT}, programmables));
	OK(NEWER(zetMetricCreateFromProgrammableExp2)(programmables[programmable], 0, NULL, name, "",
						      &(uint32_t){1}, &metric));
	return metric;
}

static ze_result_t add(zet_metric_group_handle_t group, zet_metric_handle_t metric)
{
	return NEWER(zetMetricGroupAddMetricExp)(group, metric, NULL, NULL);
}

static uint32_t listed_in(zet_metric_group_handle_t group, zet_metric_handle_t metrics[16])
{
	uint32_t count = 16;

	OK(zetMetricGet(group, &count, metrics));
	return count;
}

TEST_LOOP(a_created_group_is_changed_closed_and_destroyed_by_the_rules, 2)
{
	zet_metric_handle_t hits, misses, metrics[16];
	zet_metric_group_handle_t group;

	start_with_groups(_i ? CARDS " XPUTRACE_SIM_STRICT=0 XPUTRACE_SIM_REUSE_HANDLES=0"
			     : TILES " XPUTRACE_SIM_STRICT=0 XPUTRACE_SIM_REUSE_HANDLES=0");
	hits = make_metric(HITS, "hits");
	misses = make_metric(MISSES, "misses");
	OK(NEWER(zetMetricGroupCreateExp)(device, "g", "", TIME_BASED, &group));
	EXPECT(ZE_RESULT_NOT_READY, NEWER(zetMetricGroupCloseExp)(group));
	listed_in(groups[0], metrics);
	REFUSED(add(group, metrics[0]));
	REFUSED(add(group, make_metric(DISPATCHES, "only per kernel")));
	OK(add(group, misses));
	OK(add(group, misses));
	ck_assert_uint_eq(listed_in(group, metrics), 1 + _i);
	OK(NEWER(zetMetricGroupRemoveMetricExp)(group, hits));
	OK(NEWER(zetMetricGroupCloseExp)(group));
	OK(NEWER(zetMetricGroupCloseExp)(group));
	ck_assert(listed_in(group, metrics) == 6 && metrics[3] == misses);
	activate(group);
	IN_USE(add(group, hits));
	IN_USE(NEWER(zetMetricGroupRemoveMetricExp)(group, misses));
	IN_USE(NEWER(zetMetricGroupDestroyExp)(group));
	activate(NULL);
	OK(add(group, hits));
	REFUSED(zetMetricGetProperties(metrics[0], &(zet_metric_properties_t){0}));
	assert_misuse("was destroyed");
	REFUSED(zetContextActivateMetricGroups(context, device, 1, &group));
	IN_USE(NEWER(zetMetricDestroyExp)(hits));
	OK(NEWER(zetMetricGroupDestroyExp)(group));
	OK(NEWER(zetMetricDestroyExp)(hits));
}

TEST(metrics_are_spread_over_closed_groups_by_sampling_type)
{
	zet_metric_handle_t metrics[5], listed[16];
	zet_metric_group_handle_t made[10];
	zet_metric_group_properties_t properties = {0};
	uint32_t count = 0;

	start(TILES);
	for (int i = 0; i < 5; i++)
		metrics[i] = make_metric(i < 4 ? THREADS : DISPATCHES, "m");
	for (int call = 0; call < 2; call++) {
		OK(NEWER(zetDeviceCreateMetricGroupsFromMetricsExp)(device, 5, metrics, "G", "", &count,
								    made));
		ck_assert_uint_eq(count, call ? 3 : 10);
	}
	OK(zetMetricGroupGetProperties(made[1], &properties));
	ck_assert(!strcmp(properties.name, "G1") && properties.samplingType == EVENT_BASED);
	ck_assert(listed_in(made[1], listed) == properties.metricCount && listed[3] == metrics[4]);
	OK(zetMetricGroupGet(device, (count = 0, &count), NULL));
	ck_assert_uint_eq(count, GROUP_COUNT);
}

TEST_LOOP(sysman_has_two_modes_that_exclude_each_other, 2)
{
	start(_i ? "ZES_ENABLE_SYSMAN=1" : "");
	EXPECT(_i ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS, NEWER(zesInit)(0));
	EXPECT(_i ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED,
	       zesDevicePciGetProperties(device, &(zes_pci_properties_t){0}));
}
