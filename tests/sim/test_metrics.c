/* Metric groups, queries and calculation. */
#include "fixture.h"

#define EVENT_BASED ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED
#define VALUES ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES
#define MOST_METRICS 32

static zet_metric_group_handle_t group;
static uint8_t raw[1024];
static size_t raw_size;
static zet_typed_value_t values[2 * MOST_METRICS];

static zet_metric_group_handle_t find_group(const char *name, zet_metric_group_sampling_type_flags_t sampling)
{
	zet_metric_group_handle_t groups[16];
	uint32_t count = 16;

	OK(zetMetricGroupGet(device, &count, groups));
	for (uint32_t i = 0; i < count; i++) {
		zet_metric_group_properties_t properties = {0};

		OK(zetMetricGroupGetProperties(groups[i], &properties));
		if (strcmp(properties.name, name) == 0 && properties.samplingType == sampling)
			return groups[i];
	}
	ck_abort_msg("no group %s", name);
}

static uint64_t value_of(const zet_typed_value_t *report, const char *name)
{
	zet_metric_handle_t metrics[MOST_METRICS];
	uint32_t count = MOST_METRICS;

	OK(zetMetricGet(group, &count, metrics));
	for (uint32_t i = 0; i < count; i++) {
		zet_metric_properties_t properties = {0};

		OK(zetMetricGetProperties(metrics[i], &properties));
		ck_assert_int_eq(report[i].type, properties.resultType);
		if (strcmp(properties.name, name) == 0)
			return report[i].value.ui64;
	}
	ck_abort_msg("no metric %s", name);
}

static zet_metric_query_handle_t activate_and_make_query(const char *name)
{
	zet_metric_query_pool_handle_t pool;
	zet_metric_query_handle_t query;

	group = find_group(name, EVENT_BASED);
	OK(zetContextActivateMetricGroups(context, device, 1, &group));
	OK(zetMetricQueryPoolCreate(context, device, group, &(zet_metric_query_pool_desc_t){.count = 1},
				    &pool));
	REFUSED(zetMetricQueryCreate(pool, 1, &query));
	OK(zetMetricQueryCreate(pool, 0, &query));
	return query;
}

static ze_result_t get_data(zet_metric_query_handle_t query)
{
	raw_size = 0;
	OK(zetMetricQueryGetData(query, &raw_size, NULL));
	return zetMetricQueryGetData(query, &raw_size, raw);
}

/* Measures one kernel between two others on an out-of-order list. */
static ze_result_t measure(zet_metric_query_handle_t query, uint32_t groups)
{
	ze_command_list_handle_t list = immediate_list(COMPUTE, 0);

	launch(list, 5000, NULL, NULL);
	OK(zetCommandListAppendMetricQueryBegin(list, query));
	launch(list, groups, NULL, NULL);
	OK(zetCommandListAppendMetricQueryEnd(list, query, NULL, 0, NULL));
	launch(list, 1, NULL, NULL);
	finish(list);
	return get_data(query);
}

static ze_result_t calculate(void)
{
	return zetMetricGroupCalculateMetricValues(group, VALUES, raw_size, raw, &(uint32_t){MOST_METRICS},
						   values);
}

TEST_LOOP(values_follow_from_the_work_and_the_tile, 4)
{
	start("ZET_ENABLE_METRICS=1");
	use_device(_i);
	OK(measure(activate_and_make_query("ComputeBasic"), 100));
	OK(calculate());
	ck_assert_uint_eq(value_of(values, "GpuTime"), 100000);
	ck_assert_uint_eq(value_of(values, "AvgGpuCoreFrequencyMHz"), 1000 + 10 * _i);
	ck_assert_uint_eq(value_of(values, "GPGPU_THREADGROUP_COUNT"), 100);
	ck_assert_uint_eq(value_of(values, "XVE_COMPUTE_THREAD_COUNT"), 200);
	ck_assert_uint_eq(value_of(values, "GPU_MEMORY_BYTE_READ"),
			  (uint64_t)(0.8 * 200 / 512 * 1055 * 100000 * 2 / 3));
	OK(measure(activate_and_make_query("VectorEngine138"), 10));
	OK(calculate());
	ck_assert_uint_eq(value_of(values, "XVE_INST_EXECUTED_MATH"), 20);
}

TEST(a_card_gives_one_set_for_each_tile)
{
	uint32_t sets = 0, total = 0, counts[2];

	start("ZET_ENABLE_METRICS=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE");
	OK(measure(activate_and_make_query("ComputeBasic"), 101));
	REFUSED(calculate());
	OK(zetMetricGroupCalculateMultipleMetricValuesExp(group, VALUES, raw_size, raw, &sets, &total, NULL,
							  NULL));
	ck_assert_uint_eq(sets, 2);
	OK(zetMetricGroupCalculateMultipleMetricValuesExp(group, VALUES, raw_size, raw, &sets, &total, counts,
							  values));
	ck_assert_uint_eq(counts[0] + counts[1], total);
	ck_assert_uint_eq(value_of(values, "GPGPU_THREADGROUP_COUNT"), 51);
	ck_assert_uint_eq(value_of(values + counts[0], "GPGPU_THREADGROUP_COUNT"), 50);
	ck_assert_uint_eq(value_of(values + counts[0], "AvgGpuCoreFrequencyMHz"), 1010);
}

TEST(there_is_no_data_before_the_end_or_without_activation)
{
	start("ZET_ENABLE_METRICS=1");
	zet_metric_query_handle_t query = activate_and_make_query("ComputeBasic");
	zet_metric_group_handle_t rivals[] = {group, find_group("MemProfile", EVENT_BASED)};

	EXPECT(ZE_RESULT_NOT_READY, calculate());
	EXPECT(ZE_RESULT_ERROR_UNKNOWN, get_data(query));
	OK(measure(query, 1));
	OK(zetContextActivateMetricGroups(context, device, 2, rivals));
	OK(measure(query, 1));
	group = rivals[1];
	OK(calculate());
	OK(zetContextActivateMetricGroups(context, device, 0, NULL));
	EXPECT(ZE_RESULT_ERROR_UNKNOWN, measure(query, 1));
}

TEST(a_pool_needs_an_event_based_group)
{
	zet_metric_query_pool_handle_t pool;

	start("ZET_ENABLE_METRICS=1");
	group = find_group("ComputeBasic", ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED);
	REFUSED(zetMetricQueryPoolCreate(context, device, group, &(zet_metric_query_pool_desc_t){.count = 1},
					 &pool));
}

TEST_LOOP(an_offloaded_copy_is_not_counted, 2)
{
	static char from[1000], to[1000];

	start("ZET_ENABLE_METRICS=1");
	zet_metric_query_handle_t query = activate_and_make_query("MemProfile");
	ze_command_list_handle_t list =
		immediate_list(COMPUTE, IN_ORDER | (_i ? ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT : 0));

	OK(zetCommandListAppendMetricQueryBegin(list, query));
	OK(zeCommandListAppendMemoryCopy(list, to, from, sizeof(to), NULL, 0, NULL));
	OK(zetCommandListAppendMetricQueryEnd(list, query, NULL, 0, NULL));
	finish(list);
	OK(get_data(query));
	OK(calculate());
	ck_assert_uint_eq(value_of(values, "GPU_MEMORY_BYTE_WRITE"), _i ? 0 : sizeof(to));
}

TEST(metrics_must_be_enabled)
{
	start("");
	EXPECT(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, zetMetricGroupGet(device, &(uint32_t){0}, NULL));
	OK(NEWER(zetDeviceEnableMetricsExp)(device));
	ck_assert_ptr_nonnull(find_group("ComputeBasic", EVENT_BASED));
}

TEST_LOOP(enabling_missing_metrics_fails_initialisation, 2)
{
	ze_result_t result = initialise(_i ? "XPUTRACE_SIM_FAULTS=metrics=missing ZET_ENABLE_METRICS=1"
					   : "XPUTRACE_SIM_FAULTS=metrics=missing");

	ck_assert_int_eq(result != ZE_RESULT_SUCCESS, _i);
}
