/* Events in situations that do not fit the table of event_uses.c. */
#include <spawn.h>
#include <sys/wait.h>

#include "event.h"
#include "route.h"

/* A few events serve many launches. The argument says how the program learns that the last is over. */
SCENARIO(recycled_events)
{
	enum { BY_EVENT, BY_LIST, BY_POLLING };
	unsigned ending = choice(0, (const char *[]){"event", "list", "polling"}, 3);
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	ze_event_handle_t events[] = {plain_event(), plain_event(), plain_event(), plain_event()};

	for (uint32_t i = 0; i < 100; i++) {
		ze_event_handle_t event = events[i % COUNT(events)];

		if (i >= COUNT(events)) {
			event_poll(event);
			ZE(zeEventHostReset(event));
		}
		launch(&route, 20 + i, event, NULL);
	}
	for (size_t i = 0; i < COUNT(events); i++) {
		if (ending == BY_EVENT)
			ZE(zeEventHostSynchronize(events[i], FOREVER));
		else if (ending == BY_LIST)
			route_wait(&route);
		else
			event_poll(events[i]);
	}
}

/* While one list is held up, another is used and objects come and go. None of it may block. */
SCENARIO(work_beside_a_blocked_list)
{
	struct route blocked = route_open(&gpu, ROUTE_IN_ORDER), other = route_open(&gpu, ROUTE_IN_ORDER);
	struct route idle = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);
	struct event done = event_create(&gpu, EVENT_TIMESTAMP);
	ze_event_handle_t gate = plain_event();

	launch(&idle, 10, done.handle, NULL);
	route_run(&idle);
	launch(&blocked, 20, NULL, gate);
	for (uint32_t i = 0; i < 300; i++)
		launch(&other, 30 + i % 2, NULL, NULL);
	ZE(zeEventHostReset(done.handle));
	route_clear(&idle);
	event_destroy(&done);
	ZE(zeEventHostSignal(gate));
	route_wait(&blocked);
	route_wait(&other);
}

/* The wait is appended before the command that signals. That one is on another engine, or both would hang. */
SCENARIO(wait_before_its_signal)
{
	struct route compute = route_open(&gpu, ROUTE_OUT_OF_ORDER),
		     copy = route_open(&gpu, ROUTE_COPY_QUEUE);
	ze_event_handle_t filled = plain_event();

	launch(&compute, 50, NULL, filled);
	ZE(zeCommandListAppendMemoryFill(copy.list, gpu.buffer, "", 1, 4096, filled, 0, NULL));
	route_run(&copy);
	route_wait(&compute);
	fact("waits", "\"command\":50,\"for\":[4096]");
}

static void wait_in_every_way(struct route *route)
{
	struct route first = route_open(&gpu, ROUTE_OUT_OF_ORDER), second = route_open(&gpu, ROUTE_IN_ORDER);
	ze_event_handle_t events[] = {plain_event(), plain_event(), plain_event()}, appended = plain_event();
	uint32_t base = 100 * (route->kind + 1);

	launch(&first, base, events[0], NULL);
	launch(&first, base + 1, events[1], NULL);
	ZE(zeEventHostSignal(events[2]));
	launch(&second, base + 2, NULL, NULL);
	ZE(zeCommandListAppendSignalEvent(second.list, appended));

	ZE(zeCommandListAppendLaunchKernel(route->list, kernel_for(&gpu, base + 3),
					   &(ze_group_count_t){base + 3, 1, 1}, NULL, COUNT(events), events));
	ZE(zeCommandListAppendWaitOnEvents(route->list, 1, &appended));
	launch(route, base + 4, NULL, NULL);
	launch(route, base + 5, NULL, events[2]);
	launch(route, base + 6, NULL, NULL);
	route_run(route);
	fact("waits", "\"command\":%u,\"for\":[%u,%u]", base + 3, base, base + 1);
	fact("waits", "\"command\":%u,\"for\":[%u]", base + 4, base + 2);
	fact("waits", "\"command\":%u,\"for\":[]", base + 5);
	fact("waits", "\"command\":%u,\"for\":[]", base + 6);
}

SCENARIO(dependencies)
{
	for_each_route(argument(0), wait_in_every_way);
}

/* A counter-based event where it is not allowed: the append must fail as it would, and nothing may run. */
SCENARIO(refused_appends)
{
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);

	for (enum event_kind kind = EVENT_COUNTER; kind < EVENT_KINDS; kind++) {
		struct event event = event_create(&gpu, kind);

		printf("0x%x\n",
		       zeCommandListAppendLaunchKernel(route.list, gpu.kernels[1],
						       &(ze_group_count_t){7, 1, 1}, event.handle, 0, NULL));
		printf("0x%x\n", zeEventHostReset(event.handle));
	}
	launch(&route, 8, NULL, NULL);
	route_wait(&route);
}

/* What the program can ask about its own events is what it made them. */
SCENARIO(event_properties)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (enum event_kind kind = 0; kind < event_kind_count(); kind++) {
		struct event event = event_create(&gpu, kind);
		ze_event_pool_flags_t flags = 0;
		ze_event_scope_flags_t scope;

		launch(&route, 10 + kind, event.handle, NULL);
		route_wait(&route);
		if (event.pool)
			ZE(NEWER(zeEventPoolGetFlags)(event.pool, &flags));
		ZE(NEWER(zeEventGetSignalScope)(event.handle, &scope));
		printf("%s: pool 0x%x, scope 0x%x, status 0x%x\n", event_kind_names[kind], flags, scope,
		       zeEventQueryStatus(event.handle));
	}
}

/* The first form of the extension: the event is complete once a counter of the program's reaches a value. */
SCENARIO(external_counter)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	uint64_t *counter = host_memory(sizeof *counter);
	ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
	ze_event_handle_t gate, done;

	ZE(EXTENSION(zexCounterBasedEventCreate)(gpu.context, gpu.device, counter, counter, 5, &desc, &gate));
	ZE(EXTENSION(zexCounterBasedEventCreate)(gpu.context, gpu.device, NULL, NULL, 0, &desc, &done));
	launch(&route, 40, done, gate);
	REQUIRE(zeEventHostSynchronize(done, 0) == ZE_RESULT_NOT_READY);
	__atomic_store_n(counter, 5, __ATOMIC_RELEASE);
	ZE(zeEventHostSynchronize(done, FOREVER));
}

/* Each kernel waits for one of the other process. */
enum { ROUNDS = 5 };

static ze_event_handle_t turns[2 * ROUNDS + 1];

static void create_turns(ze_event_pool_handle_t pool)
{
	for (uint32_t i = 0; i < COUNT(turns); i++)
		turns[i] = event_in(pool, i);
}

static void take_turns(uint32_t first)
{
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);

	for (uint32_t turn = first; turn < 2 * ROUNDS; turn += 2)
		launch(&route, 100 + turn, turns[turn + 1], turns[turn]);
	if (first)
		ZE(zeEventHostSignal(turns[0]));
	route_wait(&route);
}

SCENARIO(ipc_exporter)
{
	ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_IPC,
				     .count = 2 * ROUNDS + 1};
	ze_event_pool_handle_t pool;
	ze_ipc_event_pool_handle_t handle;
	FILE *file = fopen("handle", "w");
	pid_t importer;
	int status;

	if (!strcmp(argument(0), "timestamp"))
		desc.flags |= ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
	ZE(zeEventPoolCreate(gpu.context, &desc, 0, NULL, &pool));
	create_turns(pool); /* which clears them, so it comes before the other process can signal one */
	ZE(zeEventPoolGetIpcHandle(pool, &handle));
	REQUIRE(file && fwrite(&handle, sizeof handle, 1, file) == 1 && !fclose(file));
	REQUIRE(!posix_spawn(&importer, "/proc/self/exe", NULL, NULL,
			     (char *[]){"scenarios", "ipc_importer", NULL}, environ));
	take_turns(0);
	REQUIRE(waitpid(importer, &status, 0) == importer && status == 0);
}

SCENARIO(ipc_importer)
{
	ze_event_pool_handle_t pool;
	ze_ipc_event_pool_handle_t handle;
	ze_event_pool_flags_t flags;
	FILE *file = fopen("handle", "r");

	REQUIRE(file && fread(&handle, sizeof handle, 1, file) == 1 && !fclose(file));
	ZE(zeEventPoolOpenIpcHandle(gpu.context, handle, &pool));
	ZE(NEWER(zeEventPoolGetFlags)(pool, &flags));
	printf("imported flags 0x%x\n", flags);
	create_turns(pool);
	take_turns(1);
}

/* Kernels whose timers need no scope, and kernels that rely on their timers' scope. */
SCENARIO(scopes)
{
	struct route in_order = route_open(&gpu, ROUTE_IN_ORDER),
		     other = route_open(&gpu, ROUTE_OUT_OF_ORDER);

	launch(&in_order, 1, NULL, NULL);
	launch(&in_order, 2, plain_event(), NULL);
	launch(&in_order, 3, event_create(&gpu, EVENT_COUNTER).handle, NULL);
	launch(&other, 4, plain_event(), NULL);
	route_wait(&in_order);
	route_wait(&other);
}
