/* Lists, queues, graphs and contexts through their lives. */
#include <pthread.h>
#include <stdatomic.h>

#include "event.h"
#include "route.h"

SCENARIO(plain)
{
	burst(&gpu, *argument(0) ? strtoul(argument(0), NULL, 10) : 200);
}

static void replay_and_rerecord(struct route *route)
{
	for (uint32_t round = 0; round < 2; round++) {
		for (uint32_t i = 0; i < 3; i++)
			launch(route, 10 * (route->kind + 1) + 3 * round + i, NULL, NULL);
		for (int run = 0; run < 20; run++)
			route_run(route);
		route_clear(route);
	}
}

SCENARIO(replay)
{
	for_each_route(argument(0), replay_and_rerecord);
}

static void replay_with_few_waits(struct route *route)
{
	/* On Intel's driver the stub GPU now and then logs a few runs too many of such a list, also untraced.
	 */
	if (!gpu.is_simulated && route->kind == ROUTE_QUEUE_OUT_OF_ORDER)
		return;
	for (uint32_t round = 0; round < 2 && route->traits->is_recorded; round++) {
		launch(route, 2 * route->kind + round, NULL, NULL);
		for (int run = 1; run <= 500; run++) {
			route_submit(route);
			if (run % 250 == 0)
				route_wait(route);
		}
		route_clear(route);
	}
}

SCENARIO(many_replays)
{
	for_each_route(argument(0), replay_with_few_waits);
}

static void record_only(struct route *route)
{
	if (!route->traits->is_recorded)
		return;
	launch(route, 99, NULL, NULL);
	route_clear(route);
	launch(route, 10 + route->kind, NULL, NULL);
	route_run(route);
	route_clear(route);
	launch(route, 98, NULL, NULL);
}

/* Kernels that are recorded and never run are not launched. */
SCENARIO(never_executed)
{
	for_each_route(argument(0), record_only);
}

static atomic_bool is_freed;

static void *free_once_unused(void *memory)
{
	ze_memory_free_ext_desc_t blocking = {.stype = ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC,
					      .freePolicy =
						      ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE};

	ZE(zeMemFreeExt(gpu.context, &blocking, memory));
	is_freed = true;
	return NULL;
}

/* A list that was replayed without waits goes while another thread's free waits for a long kernel. */
SCENARIO(destroyed_beside_a_free)
{
	struct route replayed = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER),
		     busy = route_open(&gpu, ROUTE_IN_ORDER);
	void *memory = host_memory(4096);
	ze_kernel_handle_t kernel = kernel_for(&gpu, 1000000);
	pthread_t thread;

	launch(&replayed, 20000, NULL, NULL);
	for (int i = 0; i < 3; i++)
		route_submit(&replayed);
	route_wait(&replayed);
	ZE(zeKernelSetArgumentValue(kernel, 0, sizeof memory, &memory));
	launch(&busy, 1000000, NULL, NULL);
	pthread_create(&thread, NULL, free_once_unused, memory);
	usleep(50000);
	REQUIRE(!is_freed);
	ZE(zeCommandListDestroy(replayed.list));
	usleep(50000);
	REQUIRE(!is_freed);
	pthread_join(thread, NULL);
	route_wait(&busy);
}

/* Not legal, and not safe on Intel's driver. The list then runs once more, alone. */
SCENARIO(list_twice_in_one_call)
{
	struct route route = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);

	launch(&route, 30, NULL, NULL);
	route_run(&route);
	ZE(zeCommandQueueExecuteCommandLists(route.queue, 2,
					     (ze_command_list_handle_t[]){route.list, route.list}, NULL));
	route_wait(&route);
	route_run(&route);
}

/* Several lists in one call, with a fence, and then on another queue. */
SCENARIO(batches)
{
	struct route a = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER),
		     b = route_open(&gpu, ROUTE_QUEUE_IN_ORDER);
	ze_command_list_handle_t lists[] = {a.list, b.list};
	ze_fence_handle_t fence;

	launch(&a, 30, NULL, NULL);
	launch(&b, 41, NULL, NULL);
	route_run(&a);
	route_run(&b);
	ZE(zeFenceCreate(a.queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));
	for (int run = 0; run < 2; run++) {
		ZE(zeCommandQueueExecuteCommandLists(a.queue, COUNT(lists), lists, fence));
		ZE(zeFenceHostSynchronize(fence, FOREVER));
		ZE(zeFenceReset(fence));
	}
	ZE(zeCommandQueueExecuteCommandLists(b.queue, 2, lists, NULL));
	route_wait(&b);
}

/* The pause between recording and running is what since_append has and since_submit has not. */
SCENARIO(recorded_long_before)
{
	struct route route = route_open(&gpu, ROUTE_QUEUE_IN_ORDER);

	launch(&route, 50, NULL, NULL);
	usleep(2000);
	route_run(&route);
	route_run(&route);
	burst(&gpu, 1);
}

/* Every handle is destroyed and handed out again, the context's too. */
SCENARIO(handles_reused)
{
	for (uint32_t i = 0; i < 18; i++) {
		struct gpu on = gpu_open(devices[i % device_count], NULL);
		struct route route = route_open(
			&on, route_is_available(i % ROUTE_COMPUTE_KINDS) ? i % ROUTE_COMPUTE_KINDS : 0);
		struct event event = event_create(&on, i % 4 ? EVENT_PLAIN : EVENT_TIMESTAMP);

		launch(&route, 10 + i, event.handle, NULL);
		route_run(&route);
		if (i % 2)
			gpu_close(&on);
		route_close(&route);
		event_destroy(&event);
		if (i % 2 == 0)
			gpu_close(&on);
		ZE(zeContextDestroy(on.context));
	}
}

SCENARIO(all_devices)
{
	for (uint32_t i = 0; i < device_count; i++) {
		struct gpu on = gpu_open(devices[i], NULL);

		burst(&on, 10 + i);
	}
}

SCENARIO(sub_devices)
{
	ze_device_handle_t tiles[2];
	uint32_t count = COUNT(tiles);

	ZE(zeDeviceGetSubDevices(gpu.device, &count, tiles));
	for (uint32_t i = 0; i < count; i++) {
		struct gpu on = gpu_open((struct device){gpu.driver, tiles[i]}, gpu.context);
		struct route route = route_open(&on, ROUTE_IN_ORDER);

		launch(&route, 100 + i, NULL, NULL);
		route_wait(&route);
	}
	burst(&gpu, 3);
}

static void *burst_in_shared_context(void *unused)
{
	struct gpu on = gpu_open(devices[0], gpu.context);

	burst(&on, 100);
	return unused;
}

SCENARIO(threads)
{
	pthread_t threads[6];

	for (size_t i = 0; i < COUNT(threads); i++)
		REQUIRE(!pthread_create(&threads[i], NULL, burst_in_shared_context, NULL));
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
}

/* Nothing runs until all of it is appended. */
SCENARIO(deep_queue)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t gate = plain_event();

	for (uint32_t i = 0, count = strtoul(argument(0), NULL, 10); i < count; i++)
		launch(&route, 1 + i % 4, NULL, i ? NULL : gate);
	ZE(zeEventHostSignal(gate));
	route_wait(&route);
}

/* Two seconds of work, long enough for the clocks to drift and wrap. */
SCENARIO(long_run)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (uint32_t i = 0; i < 40; i++) {
		launch(&route, 50000 + i, NULL, NULL);
		if (i % 10 == 9)
			route_wait(&route);
	}
}

/* On an engine that overlaps work, each kernel begins inside the one before and some end outside it. */
SCENARIO(overlapping)
{
	static const uint32_t groups[] = {3000, 1000, 5001, 1, 2000, 1, 1, 1000};
	struct route route = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);

	for (size_t i = 0; i < COUNT(groups); i++)
		launch(&route, groups[i], NULL, NULL);
	route_run(&route);
}

/* A second list joins the capture by waiting for one of its events. These are the calls of the core API. */
SCENARIO(forked_graph)
{
	struct route trunk = route_open(&gpu, ROUTE_IN_ORDER), branch = route_open(&gpu, ROUTE_IN_ORDER);
	struct event forked = event_create(&gpu, EVENT_COUNTER), joined = event_create(&gpu, EVENT_COUNTER);
	ze_event_handle_t done = plain_event();
	ze_graph_handle_t graph;
	ze_executable_graph_handle_t executables[2];

	ZE(NEWER(zeGraphCreateExt)(gpu.context, NULL, &graph));
	ZE(NEWER(zeCommandListBeginCaptureIntoGraphExt)(trunk.list, graph, NULL));
	launch(&trunk, 10, forked.handle, NULL);
	launch(&branch, 21, joined.handle, forked.handle);
	launch(&trunk, 30, NULL, joined.handle);
	ZE(NEWER(zeCommandListEndGraphCaptureExt)(trunk.list, NULL, &graph));
	for (size_t i = 0; i < COUNT(executables); i++)
		ZE(NEWER(zeGraphInstantiateExt)(graph, NULL, &executables[i]));
	for (int run = 0; run < 4; run++) {
		ZE(NEWER(zeCommandListAppendGraphExt)(trunk.list, executables[run % 2], NULL, done, 0, NULL));
		ZE(zeEventHostSynchronize(done, FOREVER));
		ZE(zeEventHostReset(done));
	}
	launch(&branch, 41, NULL, NULL);
	route_wait(&branch);
	fact("waits", "\"command\":21,\"for\":[10]");
	fact("waits", "\"command\":30,\"for\":[21]");
}

/* graph_on_two_lists [ordered]: two instances of one graph take turns on two lists, far ahead of the device.
 * Unless each run waits for the last, the first waits for the second, so they have to overlap. */
SCENARIO(graph_on_two_lists)
{
	enum { RUNS = 6 };
	bool is_ordered = *argument(0);
	struct route routes[] = {route_open(&gpu, ROUTE_IN_ORDER), route_open(&gpu, ROUTE_IN_ORDER)};
	ze_event_handle_t gate = plain_event(), done[RUNS];
	ze_graph_handle_t graph;
	ze_executable_graph_handle_t executables[2];

	ZE(NEWER(zeCommandListBeginGraphCaptureExt)(routes[0].list, NULL));
	launch(&routes[0], 300, NULL, NULL);
	launch(&routes[0], 501, NULL, NULL);
	ZE(NEWER(zeCommandListEndGraphCaptureExt)(routes[0].list, NULL, &graph));
	for (size_t i = 0; i < COUNT(executables); i++)
		ZE(NEWER(zeGraphInstantiateExt)(graph, NULL, &executables[i]));
	for (int run = 0; run < RUNS; run++) {
		ze_event_handle_t *wait = !run ? &gate : is_ordered ? &done[run - 1] : NULL;

		done[run] = plain_event();
		ZE(NEWER(zeCommandListAppendGraphExt)(routes[run % 2].list, executables[run % 2], NULL,
						      done[run], wait != NULL, wait));
	}
	if (!is_ordered)
		ZE(zeEventHostSynchronize(done[1], FOREVER));
	ZE(zeEventHostSignal(gate));
	route_wait(&routes[0]);
	route_wait(&routes[1]);
}

static void set_groups(ze_command_list_handle_t list, uint64_t id, uint32_t groups)
{
	ze_mutable_group_count_exp_desc_t count = {.stype = ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC,
						   .commandId = id,
						   .pGroupCount = &(ze_group_count_t){groups, 1, 1}};
	ze_mutable_commands_exp_desc_t changes = {.stype = ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC,
						  .pNext = &count};

	ZE(NEWER(zeCommandListUpdateMutableCommandsExp)(list, &changes));
	ZE(zeCommandListClose(list));
}

/* mutable_list EVENT [signal]: between runs a kernel gets other group counts, and perhaps another event. */
SCENARIO(mutable_list)
{
	enum event_kind kind = choice(0, event_kind_names, EVENT_KINDS);
	bool changes_signal = *argument(1);
	struct route route = route_open(&gpu, ROUTE_QUEUE_IN_ORDER);
	struct event events[] = {event_create(&gpu, kind), event_create(&gpu, kind)};
	ze_mutable_command_list_exp_desc_t mutable = {
		.stype = ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC};
	ze_command_list_desc_t list = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
				       .pNext = &mutable,
				       .flags = events[0].is_counter ? ZE_COMMAND_LIST_FLAG_IN_ORDER : 0};
	ze_mutable_command_id_exp_desc_t command = {
		.stype = ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC,
		.flags = ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT |
			 (changes_signal ? ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT : 0)};
	uint64_t id;

	ZE(zeCommandListCreate(gpu.context, gpu.device, &list, &route.list));
	launch(&route, 11, NULL, NULL);
	ZE(NEWER(zeCommandListGetNextCommandIdExp)(route.list, &command, &id));
	launch(&route, 100, events[0].handle, NULL);
	launch(&route, 13, NULL, NULL);
	for (uint32_t run = 0; run < 3; run++) {
		const struct event *event = &events[changes_signal ? run % 2 : 0];

		if (run && changes_signal)
			ZE(NEWER(zeCommandListUpdateMutableCommandSignalEventExp)(route.list, id,
										  event->handle));
		if (run)
			set_groups(route.list, id, 100 + 100 * run);
		route_run(&route);
		ZE(zeEventQueryStatus(event->handle));
		event_report_timestamps(&gpu, event, 100 + 100 * run);
		if (!event->is_counter)
			ZE(zeEventHostReset(event->handle));
	}
}

/* Goes on whatever fails, as a program that handles errors would, and prints what did. */
SCENARIO(tolerant)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t gate = plain_event();

	for (uint32_t i = 0; i < 10; i++)
		launch(&route, 20 + i, NULL, i ? NULL : gate);
	ZE(zeEventHostSignal(gate));
	printf("0x%x\n", NEWER(zeCommandListHostSynchronize)(route.list, FOREVER));
	printf("0x%x\n", zeCommandListDestroy(route.list));
}

/* The last of several runs stops halfway for good, when the timers still show the run before. */
SCENARIO(replay_stuck_halfway)
{
	struct route route = route_open(&gpu, *argument(0) ? ROUTE_QUEUE_IN_ORDER : ROUTE_QUEUE_OUT_OF_ORDER);
	struct event first = event_create(&gpu, EVENT_TIMESTAMP);
	ze_event_handle_t gate = plain_event();

	launch(&route, 10, NULL, NULL);
	barrier(&route);
	launch(&route, 11, first.handle, NULL);
	launch(&route, 12, NULL, gate);
	launch(&route, 13, NULL, NULL);
	ZE(zeEventHostSignal(gate));
	for (int run = 0; run < 4; run++) {
		route_run(&route);
		ZE(zeEventHostReset(first.handle));
	}
	ZE(zeEventHostReset(gate));
	route_submit(&route);
	ZE(zeEventHostSynchronize(first.handle, FOREVER));
	usleep(20000);
	_exit(0);
}
