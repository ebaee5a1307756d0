/* The real driver's rules for each kind of event. */
#include <unistd.h>

#include "fixture.h"

#define IMMEDIATE ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE
#define DEVICE_STAMPS ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP

TEST_LOOP(a_status_query_blocks_on_an_in_order_timestamp_event, 2)
{
	start("");
	ze_event_handle_t event = make_event(STAMPS);

	launch(immediate_list(COMPUTE, _i ? IN_ORDER : 0), 500000, event, NULL);
	EXPECT(ZE_RESULT_NOT_READY, zeEventHostSynchronize(event, 0));
	EXPECT(_i ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY, zeEventQueryStatus(event));
}

TEST(an_in_order_list_converts_an_event_until_its_reset)
{
	ze_kernel_timestamp_result_t stamps;

	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t event = make_event(STAMPS), gate = make_event(0);

	launch(list, 10, event, NULL);
	finish(list);
	launch(list, 300, event, gate);
	EXPECT(ZE_RESULT_NOT_READY, zeEventHostSynchronize(event, 0));
	OK(zeEventHostSignal(gate));
	ck_assert_double_eq_tol(lasted_us(event), 300, 0.1);
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeEventHostSignal(event));
	OK(zeEventHostReset(event));
	OK(zeEventHostSignal(event));
	OK(zeEventQueryKernelTimestamp(event, &stamps));
	ck_assert(stamps.global.kernelStart == 2 && stamps.global.kernelEnd == 2);
}

TEST(a_wait_may_be_appended_before_its_signal)
{
	start("");
	ze_command_list_handle_t waiter = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t event = make_event(0);

	launch(waiter, 1, NULL, event);
	launch(immediate_list(COMPUTE, IN_ORDER), 1000, event, NULL);
	finish(waiter);
	ck_assert_uint_eq(read_truth(2)[1].amount, 1);
}

static ze_event_handle_t counter_event_made_in_way(int way)
{
	ze_event_pool_counter_based_exp_desc_t pool = {
		.stype = ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC};
	ze_event_handle_t event = NULL;

	if (way == 0)
		event = counter_event(IMMEDIATE);
	else if (way == 1)
		event = event_in(make_pool(0, &pool));
	else if (way == 2)
		OK(NEWER(zexCounterBasedEventCreate2)(context, device, NULL, &event));
	else
		OK(NEWER(zexCounterBasedEventCreate)(context, device, NULL, NULL, 0, &(ze_event_desc_t){0},
						     &event));
	return event;
}

TEST_LOOP(counter_based_events_follow_their_rules, 4)
{
	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t event = counter_event_made_in_way(_i), gate = make_event(0);

	OK(zeEventQueryStatus(event));
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeEventHostReset(event));
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeEventHostSignal(event));
	REFUSED(zeCommandListAppendEventReset(list, event));
	REFUSED(try_launch(immediate_list(COMPUTE, 0), 1, event, NULL));
	launch(list, 1, event, gate);
	EXPECT(ZE_RESULT_NOT_READY, zeEventQueryStatus(event));
	OK(zeEventDestroy(event));
	OK(zeEventHostSignal(gate));
	finish(list);
	read_truth(1);
}

TEST(counter_based_flags_are_checked)
{
	ze_event_counter_based_desc_t desc = {.flags = DEVICE_STAMPS | ZE_EVENT_COUNTER_BASED_FLAG_IPC};
	ze_event_handle_t event;

	start("");
	REFUSED(NEWER(zeEventCounterBasedCreate)(context, device, &desc, &event));
	desc.flags = DEVICE_STAMPS | ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP;
	REFUSED(NEWER(zeEventCounterBasedCreate)(context, device, &desc, &event));
	REFUSED(try_launch(regular_list(ZE_COMMAND_LIST_FLAG_IN_ORDER, NULL), 1, counter_event(IMMEDIATE),
			   NULL));
	REFUSED(try_launch(immediate_list(COMPUTE, IN_ORDER), 1,
			   counter_event(ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE), NULL));
}

TEST(a_waiter_keeps_the_signal_that_it_was_appended_with)
{
	start("");
	ze_command_list_handle_t first = immediate_list(COMPUTE, IN_ORDER),
				 waiter = immediate_list(COMPUTE, IN_ORDER);
	ze_event_handle_t event = counter_event(IMMEDIATE | DEVICE_STAMPS), gate = make_event(0);

	launch(first, 100, event, gate);
	launch(waiter, 1, NULL, event);
	launch(immediate_list(COMPUTE, IN_ORDER), 200, event, NULL);
	ck_assert_double_eq_tol(lasted_us(event), 200, 0.1);
	EXPECT(ZE_RESULT_NOT_READY, NEWER(zeCommandListHostSynchronize)(waiter, MS));
	OK(zeEventHostSignal(gate));
	finish(waiter);
	ck_assert_double_eq_tol(lasted_us(event), 200, 0.1);
}

TEST(an_event_can_aggregate_into_the_programs_counter)
{
	uint64_t counter = 0;
	ze_event_counter_based_external_aggregate_storage_desc_t storage = {
		.stype = ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC,
		.deviceAddress = &counter,
		.incrementValue = 5,
		.completionValue = 10,
	};
	ze_event_handle_t event;

	start("XPUTRACE_SIM_INLINE=1");
	ze_command_list_handle_t list = immediate_list(COMPUTE, IN_ORDER);

	OK(NEWER(zeEventCounterBasedCreate)(context, device,
					    &(ze_event_counter_based_desc_t){.pNext = &storage}, &event));
	launch(list, 1, event, NULL);
	EXPECT(ZE_RESULT_NOT_READY, zeEventQueryStatus(event));
	launch(list, 1, event, NULL);
	OK(zeEventQueryStatus(event));
	ck_assert_uint_eq(counter, 10);
}

TEST(only_an_ipc_pool_can_be_shared)
{
	ze_ipc_event_pool_handle_t ipc;

	start("");
	EXPECT(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, zeEventPoolGetIpcHandle(make_pool(0, NULL), &ipc));
}

TEST(a_counter_based_event_works_across_processes)
{
	ze_ipc_event_counter_based_handle_t ipc;

	start("");
	ze_event_handle_t event = counter_event(IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_IPC);

	launch(immediate_list(COMPUTE, IN_ORDER), 50000, event, NULL);
	OK(NEWER(zeEventCounterBasedGetIpcHandle)(event, &ipc));
	pid_t child = fork();

	if (child == 0) {
		OK(NEWER(zeEventCounterBasedOpenIpcHandle)(context, ipc, &event));
		OK(zeEventHostSynchronize(event, FOREVER));
		read_truth(1);
		REFUSED(try_launch(immediate_list(COMPUTE, IN_ORDER), 1, event, NULL));
		_exit(0);
	}
	expect_child_success(child);
}
