/* When work runs, and what it does. */
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"

TEST_LOOP(kernels_overlap_only_out_of_order, 2)
{
	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, _i ? IN_ORDER : 0);
	ze_event_handle_t gate = make_event(0);

	launch(list, 1000, NULL, gate);
	launch(list, 2000, NULL, NULL);
	OK(zeCommandListAppendBarrier(list, NULL, 0, NULL));
	launch(list, 10, NULL, NULL);
	EXPECT(ZE_RESULT_NOT_READY, NEWER(zeCommandListHostSynchronize)(list, 5 * MS));
	uint64_t opened = now_ns();

	OK(zeEventHostSignal(gate));
	finish(list);
	const struct truth *ran = read_truth(3);

	ck_assert_uint_ge(ran[0].start_ns, opened);
	ck_assert_uint_eq(ran[0].end_ns - ran[0].start_ns, 1000000);
	ck_assert_int_eq(ran[1].start_ns >= ran[0].end_ns, _i);
	ck_assert_uint_ge(ran[2].start_ns, ran[1].end_ns);
	ck_assert_uint_le(ran[2].end_ns, now_ns());
}

TEST(a_synchronous_list_returns_when_the_work_is_done)
{
	ze_command_list_handle_t list;

	start("");
	OK(zeCommandListCreateImmediate(context, device,
					&(ze_command_queue_desc_t){.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS},
					&list));
	launch(list, 20000, NULL, NULL);
	ck_assert_uint_eq(read_truth(1)->amount, 20000);
}

TEST(inline_work_takes_no_time_but_one_tick)
{
	start("XPUTRACE_SIM_INLINE=1");
	ze_event_handle_t event = make_event(STAMPS);
	ze_kernel_timestamp_result_t stamps;

	launch(immediate_list(COMPUTE, 0), 100000000, event, NULL);
	const struct truth *ran = read_truth(1);

	ck_assert_uint_eq(ran->end_ns, ran->start_ns);
	OK(zeEventQueryKernelTimestamp(event, &stamps));
	ck_assert_uint_eq((uint32_t)(stamps.global.kernelEnd - stamps.global.kernelStart), 1);
	ck_assert_uint_eq((uint32_t)(stamps.context.kernelEnd - stamps.context.kernelStart), 1);
}

TEST(work_ends_without_a_call_and_then_nothing_runs)
{
	struct rusage before, after;

	start("XPUTRACE_SIM_NS_PER_GROUP=2000");
	launch(immediate_list(COMPUTE, 0), 5000, NULL, NULL);
	usleep(300000);
	const struct truth *ran = read_truth(1);

	ck_assert_uint_eq(ran->end_ns - ran->start_ns, 10 * MS);
	getrusage(RUSAGE_SELF, &before);
	usleep(100000);
	getrusage(RUSAGE_SELF, &after);
	ck_assert_int_lt(after.ru_nvcsw - before.ru_nvcsw, 10);
}

TEST(copies_and_fills_are_carried_out)
{
	ze_copy_region_t from = {1, 1, 0, 2, 2, 0}, to = {0, 0, 0, 2, 2, 0};
	ze_memory_allocation_properties_t properties = {0};
	ze_device_handle_t owner;
	char result[13] = "", corner[5] = "";
	void *memory;

	start("");
	ze_command_list_handle_t list = immediate_list(COPY, 0);
	ze_event_handle_t gate = make_event(0);

	OK(zeMemAllocDevice(context, &(ze_device_mem_alloc_desc_t){0}, 12, 0, device, &memory));
	OK(zeMemGetAllocProperties(context, (char *)memory + 11, &properties, &owner));
	ck_assert(properties.type == ZE_MEMORY_TYPE_DEVICE && owner == device);
	OK(zeCommandListAppendMemoryFill(list, memory, "ab", 2, 12, NULL, 1, &gate));
	OK(zeCommandListAppendMemoryCopy(list, (char *)memory + 5, "XY", 2, NULL, 0, NULL));
	OK(zeCommandListAppendMemoryCopy(list, result, memory, 12, NULL, 0, NULL));
	OK(zeCommandListAppendMemoryCopyRegion(list, corner, &to, 2, 0, memory, &from, 4, 0, NULL, 0, NULL));
	OK(zeMemFree(context, memory));
	OK(zeEventHostSignal(gate));
	finish(list);
	ck_assert_str_eq(result, "ababaXYbabab");
	ck_assert_str_eq(corner, "XYba");
	const struct truth *ran = read_truth(4);

	ck_assert_str_eq(ran[0].kind, "fill");
	ck_assert_str_eq(ran[3].kind, "copy");
	ck_assert_uint_eq(ran[3].amount, 4);
}

TEST(every_launch_variant_runs)
{
	ze_group_count_t groups[] = {{1, 1, 1}, {1, 2, 1}, {1, 1, 3}, {0, 1, 1}, {5, 1, 1}, {6, 1, 1}};
	void *arguments[] = {&(void *){NULL}, &(void *){NULL}, &(float){1}};
	uint32_t launches = 1;

	start("");
	ze_command_list_handle_t list = regular_list(ZE_COMMAND_LIST_FLAG_IN_ORDER, NULL);
	ze_kernel_handle_t kernels[] = {make_kernel("scale"), kernel};

	OK(zeCommandListAppendLaunchCooperativeKernel(list, kernel, &groups[0], NULL, 0, NULL));
	OK(NEWER(zeCommandListAppendLaunchKernelWithParameters)(list, kernel, &groups[1], NULL, NULL, 0,
								NULL));
	OK(NEWER(zeCommandListAppendLaunchKernelWithArguments)(
		list, kernel, groups[2], (ze_group_size_t){8, 1, 1}, arguments, NULL, NULL, 0, NULL));
	OK(zeCommandListAppendLaunchKernelIndirect(list, kernel, &groups[3], NULL, 0, NULL));
	OK(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 2, kernels, &launches, &groups[4], NULL, 0,
							    NULL));
	groups[3].groupCountX = 4;
	close_and_run(list);
	const struct truth *ran = read_truth(5);

	for (unsigned i = 0; i < 5; i++)
		ck_assert_uint_eq(ran[i].amount, i + 1);
	ck_assert(ran[0].code == ran[3].code && ran[0].code != ran[4].code);
}

TEST(a_regular_list_runs_through_a_queue_or_an_immediate_list)
{
	ze_fence_handle_t fence;

	start("");
	ze_command_list_handle_t list = regular_list(ZE_COMMAND_LIST_FLAG_IN_ORDER, NULL);
	ze_command_queue_handle_t queue = make_queue();
	ze_event_handle_t whole = make_event(STAMPS);

	launch(list, 100, NULL, NULL);
	launch(list, 200, NULL, NULL);
	REFUSED(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
	OK(zeCommandListClose(list));
	OK(zeFenceCreate(queue, &(ze_fence_desc_t){0}, &fence));
	EXPECT(ZE_RESULT_NOT_READY, zeFenceQueryStatus(fence));
	OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
	OK(zeFenceHostSynchronize(fence, FOREVER));
	read_truth(2);
	OK(zeFenceReset(fence));
	EXPECT(ZE_RESULT_NOT_READY, zeFenceQueryStatus(fence));
	OK(NEWER(zeCommandListImmediateAppendCommandListsExp)(immediate_list(COMPUTE, 0), 1, &list, whole, 0,
							      NULL));
	ck_assert_double_ge(lasted_us(whole), 300);
	read_truth(4);
}

TEST(the_device_copies_timestamps_and_writes_its_clock)
{
	ze_kernel_timestamp_result_t early, late;
	uint64_t clock;

	start("XPUTRACE_SIM=bmg");
	ze_command_list_handle_t list = regular_list(0, NULL);
	ze_event_handle_t event = make_event(STAMPS);

	launch(list, 50000, event, NULL);
	OK(zeCommandListAppendQueryKernelTimestamps(list, 1, &event, &early, NULL, NULL, 0, NULL));
	OK(zeCommandListAppendQueryKernelTimestamps(list, 1, &event, &late, NULL, NULL, 1, &event));
	OK(zeCommandListAppendEventReset(list, event));
	OK(zeCommandListAppendWriteGlobalTimestamp(list, &clock, NULL, 0, NULL));
	close_and_run(list);
	ck_assert_uint_eq(early.global.kernelEnd, 0xffffffff);
	ck_assert_uint_eq(late.global.kernelEnd - late.global.kernelStart, 960000);
	ck_assert_uint_gt(clock, late.global.kernelEnd);
	EXPECT(ZE_RESULT_NOT_READY, zeEventQueryStatus(event));
}

TEST(implicit_scaling_gives_each_tile_a_packet)
{
	ze_kernel_timestamp_result_t whole, packets[3] = {0};
	uint32_t count = 3;

	start("ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE");
	ze_event_handle_t event = make_event(STAMPS);

	launch(immediate_list(COMPUTE, 0), 100, event, NULL);
	OK(zeEventHostSynchronize(event, FOREVER));
	OK(zeEventQueryKernelTimestamp(event, &whole));
	OK(zeEventQueryTimestampsExp(event, device, &count, packets));
	ck_assert_uint_eq(count, 2);
	ck_assert_uint_eq(packets[0].global.kernelEnd, 0);
	OK(zeEventQueryTimestampsExp(event, device, &count, packets));
	ck_assert_uint_eq(packets[0].global.kernelStart, whole.global.kernelStart);
	ck_assert_uint_eq(packets[1].global.kernelEnd, whole.global.kernelEnd);
	ck_assert_uint_ne(packets[0].global.kernelEnd, whole.global.kernelEnd);
	ck_assert_uint_eq(read_truth(2)[1].tile, 1);
}

TEST(a_forked_child_runs_its_own_work_and_not_its_parents)
{
	start("");
	ze_command_list_handle_t list = immediate_list(COMPUTE, 0);

	launch(list, 20000, NULL, NULL);
	pid_t child = fork();

	if (child == 0) {
		EXPECT(ZE_RESULT_ERROR_DEVICE_LOST, try_launch(list, 1, NULL, NULL));
		list = immediate_list(COMPUTE, 0);
		launch(list, 40000, NULL, NULL);
		finish(list);
		_exit(0);
	}
	finish(list);
	expect_child_success(child);
	const struct truth *ran = read_truth(2);

	ck_assert_uint_eq(ran[0].amount + ran[1].amount, 60000);
}
