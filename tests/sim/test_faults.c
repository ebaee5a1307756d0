/* Injected faults, and reports of misuse. */
#include <signal.h>

#include "fixture.h"

#define LENIENT "XPUTRACE_SIM_STRICT=0"

static const struct {
	const char *variable;
	ze_result_t results[3];
} call_faults[] = {
	{"XPUTRACE_SIM_FAULTS=zeDeviceGetStatus=UNKNOWN",
	 {ZE_RESULT_ERROR_UNKNOWN, ZE_RESULT_ERROR_UNKNOWN, ZE_RESULT_ERROR_UNKNOWN}},
	{"XPUTRACE_SIM_FAULTS=zeDeviceGetStatus=ZE_RESULT_ERROR_NOT_AVAILABLE@2",
	 {0, ZE_RESULT_ERROR_NOT_AVAILABLE, 0}},
	{"XPUTRACE_SIM_FAULTS=zeDeviceGetStatus=0x70000001@2+",
	 {0, ZE_RESULT_ERROR_DEVICE_LOST, ZE_RESULT_ERROR_DEVICE_LOST}},
};

TEST_LOOP(a_named_function_fails_on_schedule, XT_COUNT(call_faults))
{
	start(call_faults[_i].variable);
	for (int call = 0; call < 3; call++)
		EXPECT(call_faults[_i].results[call], zeDeviceGetStatus(device));
}

TEST(the_device_is_lost_after_some_commands)
{
	start("XPUTRACE_SIM_FAULTS=device_lost=2");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t gate = make_event(0), second = make_event(0), third = make_event(0);

	launch(list, 1, NULL, gate);
	launch(list, 2, second, NULL);
	launch(list, 3, third, NULL);
	OK(zeEventHostSignal(gate));
	EXPECT(ZE_RESULT_ERROR_DEVICE_LOST, zeEventHostSynchronize(third, FOREVER));
	OK(zeEventHostSynchronize(second, 0));
	EXPECT(ZE_RESULT_ERROR_DEVICE_LOST, try_launch(list, 4, NULL, NULL));
	EXPECT(ZE_RESULT_ERROR_DEVICE_LOST, zeContextGetStatus(context));
	OK(zeCommandListDestroy(list));
	OK(zeEventDestroy(third));
	read_truth(2);
}

TEST_LOOP(timestamps_can_be_spoiled, 2)
{
	ze_kernel_timestamp_result_t stamps;

	start(_i ? "XPUTRACE_SIM_FAULTS=timestamps=backward@2" : "XPUTRACE_SIM_FAULTS=timestamps=zero@2");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t events[] = {make_event(STAMPS), make_event(STAMPS), make_event(STAMPS)};

	for (int i = 0; i < 3; i++)
		launch(list, 80, events[i], NULL);
	ck_assert_double_eq_tol(lasted_us(events[0]) + lasted_us(events[2]), 160, 0.1);
	OK(zeEventQueryKernelTimestamp(events[1], &stamps));
	if (_i)
		ck_assert_uint_eq((uint32_t)(stamps.global.kernelStart - stamps.global.kernelEnd), 1000);
	else
		ck_assert_uint_eq(stamps.global.kernelStart | stamps.global.kernelEnd, 0);
}

TEST(memory_runs_out_until_some_is_freed)
{
	ze_event_pool_desc_t desc = {.count = 1};
	ze_event_pool_handle_t pool;
	void *memory;

	start("XPUTRACE_SIM_FAULTS=memory=4096");
	OK(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, 4096, 0, device, &memory));
	EXPECT(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, zeEventPoolCreate(context, &desc, 0, NULL, &pool));
	OK(zeMemFree(context, memory));
	OK(zeEventPoolCreate(context, &desc, 0, NULL, &pool));
}

static void use_destroyed_event(void)
{
	ze_event_handle_t event = make_event(0);

	OK(zeEventDestroy(event));
	REFUSED(zeEventQueryStatus(event));
}

static void run_list_with_reused_event_handle(void)
{
	ze_command_list_handle_t list = regular_list(0, NULL);
	ze_event_handle_t event = make_event(0);

	launch(list, 1, event, NULL);
	OK(zeCommandListClose(list));
	OK(zeEventDestroy(event));
	ck_assert_ptr_eq(make_event(0), event);
	REFUSED(zeCommandQueueExecuteCommandLists(make_queue(), 1, &list, NULL));
}

static void use_foreign_event(void)
{
	ze_command_list_handle_t list = immediate_list(COMPUTE, 0);

	context = make_context();
	REFUSED(try_launch(list, 1, make_event(0), NULL));
}

static void destroy_context_before_pool(void)
{
	make_pool(0, NULL);
	OK(zeContextDestroy(context));
}

static void destroy_event_in_use(void)
{
	ze_event_handle_t event = make_event(0);

	launch(immediate_list(COMPUTE, 0), 1, event, make_event(0));
	OK(zeEventDestroy(event));
}

static void reset_running_list(void)
{
	ze_command_list_handle_t list = regular_list(0, NULL);

	launch(list, 1, NULL, make_event(0));
	OK(zeCommandListClose(list));
	OK(zeCommandQueueExecuteCommandLists(make_queue(), 1, &list, NULL));
	OK(zeCommandListReset(list));
}

static void query_timestamps_on_copy_list(void)
{
	ze_event_handle_t event = make_event(STAMPS);
	ze_kernel_timestamp_result_t stamps;

	REFUSED(zeCommandListAppendQueryKernelTimestamps(immediate_list(COPY, 0), 1, &event, &stamps, NULL,
							 NULL, 0, NULL));
}

static const struct {
	void (*commit)(void);
	const char *report;
} misuses[] = {
	{use_destroyed_event, "MISUSE in zeEventQueryStatus: event"},
	{run_list_with_reused_event_handle, "which was destroyed"},
	{use_foreign_event, "another context"},
	{destroy_context_before_pool, "still has 1 event or query pools"},
	{destroy_event_in_use, "unfinished work still uses"},
	{reset_running_list, "still running"},
	{query_timestamps_on_copy_list, "copy engine"},
};

TEST_LOOP(misuse_is_reported, XT_COUNT(misuses))
{
	start(LENIENT);
	misuses[_i].commit();
	assert_misuse(misuses[_i].report);
}

TEST_RAISES(misuse_aborts_in_the_strict_mode, SIGABRT)
{
	start("XPUTRACE_SIM_STRICT=1");
	use_destroyed_event();
}

TEST(a_kernel_may_outlive_its_context)
{
	start("");
	OK(zeContextDestroy(context));
	OK(zeKernelDestroy(kernel));
	OK(zeModuleDestroy(module));
}

TEST(handles_need_not_be_reused)
{
	start("XPUTRACE_SIM_REUSE_HANDLES=0");
	ze_event_handle_t event = make_event(0);

	OK(zeEventDestroy(event));
	ck_assert_ptr_ne(make_event(0), event);
}
