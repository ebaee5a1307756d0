#include "route.h"

#include <inttypes.h>

#include "common/grow.h"
#include "common/stamp.h"

struct submission {
	uint32_t groups;
	int64_t ns;
};

/* The program's own account of the kernels on a route. */
struct ledger {
	uint32_t *recorded;
	struct submission *unreported;
	size_t recorded_count, recorded_capacity, unreported_count, unreported_capacity;
	unsigned appends; /* since the last report */
};

const struct route_traits route_traits[ROUTE_KINDS] = {
	[ROUTE_IN_ORDER] = {"in_order", .is_in_order = true},
	[ROUTE_OUT_OF_ORDER] = {"out_of_order", .is_in_order = false},
	[ROUTE_SYNCHRONOUS] = {"synchronous", .is_synchronous = true},
	[ROUTE_SYNCHRONOUS_IN_ORDER] = {"synchronous_in_order", .is_in_order = true, .is_synchronous = true},
	[ROUTE_OFFLOADING] = {"offloading", .is_in_order = true},
	[ROUTE_QUEUE_IN_ORDER] = {"queue_in_order", .is_in_order = true, .is_recorded = true},
	[ROUTE_QUEUE_OUT_OF_ORDER] = {"queue_out_of_order", .is_recorded = true},
	[ROUTE_NESTED] = {"nested", .is_in_order = true, .is_recorded = true},
	[ROUTE_GRAPH] = {"graph", .is_in_order = true, .is_recorded = true},
	[ROUTE_COPY] = {"copy", .is_in_order = true, .is_copy = true},
	[ROUTE_COPY_QUEUE] = {"copy_queue", .is_recorded = true, .is_copy = true},
};

static void note_submission(struct ledger *ledger, uint32_t groups)
{
	REQUIRE(XT_GROW(ledger->unreported, ledger->unreported_capacity, ledger->unreported_count + 1));
	ledger->unreported[ledger->unreported_count++] =
		(struct submission){groups, xt_clock_read(CLOCK_MONOTONIC_RAW)};
}

static void note_append(struct ledger *ledger, uint32_t groups, bool is_recorded)
{
	ledger->appends++;
	if (!is_recorded) {
		note_submission(ledger, groups);
		return;
	}
	REQUIRE(XT_GROW(ledger->recorded, ledger->recorded_capacity, ledger->recorded_count + 1));
	ledger->recorded[ledger->recorded_count++] = groups;
}

/* For an idle route: each kernel ran between its submission and now. */
static void report_runs(struct ledger *ledger)
{
	int64_t now = xt_clock_read(CLOCK_MONOTONIC_RAW);

	for (size_t i = 0; i < ledger->unreported_count; i++)
		fact("ran", "\"groups\":%u,\"after_ns\":%" PRId64 ",\"before_ns\":%" PRId64,
		     ledger->unreported[i].groups, ledger->unreported[i].ns, now);
	if (ledger->appends)
		fact("appended", "\"count\":%u", ledger->appends);
	ledger->unreported_count = ledger->appends = 0;
}

static void close_ledger(struct ledger *ledger)
{
	report_runs(ledger);
	free(ledger->recorded);
	free(ledger->unreported);
	free(ledger);
}

static bool has_newer_calls(void)
{
	return gpu.is_simulated || loader_has("zeCommandListImmediateAppendCommandListsExp");
}

bool route_is_available(enum route_kind kind)
{
	return (kind != ROUTE_NESTED && kind != ROUTE_GRAPH) || has_newer_calls();
}

static bool is_listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = list; (at = strstr(at, name)); at += length)
		if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
			return true;
	return false;
}

void for_each_route(const char *only, void (*use)(struct route *))
{
	for (enum route_kind kind = 0; kind < ROUTE_COMPUTE_KINDS; kind++) {
		if (*only ? !is_listed(only, route_traits[kind].name) : !route_is_available(kind))
			continue;
		if (!route_is_available(kind))
			fail(__FILE__, __LINE__, "the loader lacks the calls for this kind of list",
			     ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);

		struct route route = route_open(&gpu, kind);

		use(&route);
		route_close(&route);
	}
}

struct route route_open(const struct gpu *on, enum route_kind kind)
{
	const struct route_traits *traits = &route_traits[kind];
	struct route route = {.gpu = on, .kind = kind, .traits = traits};
	ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
					 .ordinal = traits->is_copy ? on->copy_ordinal : 0,
					 .mode = traits->is_synchronous ? ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
									: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
	ze_command_list_desc_t list = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
				       .commandQueueGroupOrdinal = queue.ordinal,
				       .flags = traits->is_in_order ? ZE_COMMAND_LIST_FLAG_IN_ORDER : 0};

	if (is_self_test && traits->is_copy && !on->copy_ordinal)
		fail(__FILE__, __LINE__, "the GPU has no copy engine", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
	if (traits->is_recorded && kind != ROUTE_NESTED && kind != ROUTE_GRAPH) {
		ZE(zeCommandQueueCreate(on->context, on->device, &queue, &route.queue));
	} else {
		queue.flags = (traits->is_in_order ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0) |
			      (kind == ROUTE_OFFLOADING ? ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT : 0);
		ZE(zeCommandListCreateImmediate(on->context, on->device, &queue, &route.runner));
	}
	route.list = route.runner;
	if (kind == ROUTE_GRAPH)
		ZE(EXTENSION(zeCommandListBeginGraphCaptureExp)(route.list, NULL));
	else if (traits->is_recorded)
		ZE(zeCommandListCreate(on->context, on->device, &list, &route.list));
	if (is_self_test) {
		route.ledger = calloc(1, sizeof *route.ledger);
		REQUIRE(route.ledger);
	}
	return route;
}

static void end_recording(struct route *route)
{
	if (route->is_closed || !route->traits->is_recorded)
		return;
	route->is_closed = true;
	if (route->kind != ROUTE_GRAPH) {
		ZE(zeCommandListClose(route->list));
		return;
	}
	ZE(EXTENSION(zeCommandListEndGraphCaptureExp)(route->list, &route->graph, NULL));
	ZE(EXTENSION(zeCommandListInstantiateGraphExp)(route->graph, &route->executable, NULL));
}

/* When a regular list is executed again, Intel's driver changes the jump at its end and its in-order
 * counters. */
static bool may_overlap_itself(const struct route *route)
{
	return gpu.is_simulated || route->kind == ROUTE_GRAPH || route->kind == ROUTE_QUEUE_OUT_OF_ORDER;
}

void route_submit(struct route *route)
{
	if (route->runs && !may_overlap_itself(route))
		route_wait(route);
	route->runs += route->traits->is_recorded;
	end_recording(route);
	for (size_t i = 0; route->ledger && i < route->ledger->recorded_count; i++)
		note_submission(route->ledger, route->ledger->recorded[i]);
	if (route->queue)
		ZE(zeCommandQueueExecuteCommandLists(route->queue, 1, &route->list, NULL));
	else if (route->kind == ROUTE_NESTED)
		ZE(NEWER(zeCommandListImmediateAppendCommandListsExp)(route->runner, 1, &route->list, NULL, 0,
								      NULL));
	else if (route->kind == ROUTE_GRAPH)
		ZE(EXTENSION(zeCommandListAppendGraphExp)(route->runner, route->executable, NULL, NULL, 0,
							  NULL));
}

/* Loader 1.8 has no call that waits for an immediate list. */
static void wait_by_event(const struct route *route)
{
	struct event done = event_create(route->gpu, EVENT_PLAIN);

	ZE(zeCommandListAppendSignalEvent(route->runner, done.handle));
	ZE(zeEventHostSynchronize(done.handle, FOREVER));
	event_destroy(&done);
}

/* By that jump an earlier run reports the end of the last one, so only another list behind them tells the
 * truth. */
static void wait_by_empty_list(const struct route *route)
{
	ze_command_list_handle_t list;

	ZE(zeCommandListCreate(route->gpu->context, route->gpu->device,
			       &(ze_command_list_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC},
			       &list));
	ZE(zeCommandListClose(list));
	ZE(zeCommandQueueExecuteCommandLists(route->queue, 1, &list, NULL));
	ZE(zeCommandQueueSynchronize(route->queue, FOREVER));
	ZE(zeCommandListDestroy(list));
}

void route_wait(struct route *route)
{
	if (route->queue && route->runs > 1 && !gpu.is_simulated)
		wait_by_empty_list(route);
	else if (route->queue)
		ZE(zeCommandQueueSynchronize(route->queue, FOREVER));
	else if (has_newer_calls())
		ZE(NEWER(zeCommandListHostSynchronize)(route->runner, FOREVER));
	else
		wait_by_event(route);
	route->runs = 0;
	if (route->ledger)
		report_runs(route->ledger);
}

void route_run(struct route *route)
{
	route_submit(route);
	route_wait(route);
}

static void destroy_graph(struct route *route)
{
	end_recording(route);
	ZE(EXTENSION(zeExecutableGraphDestroyExp)(route->executable));
	ZE(EXTENSION(zeGraphDestroyExp)(route->graph));
	route->graph = NULL;
}

void route_clear(struct route *route)
{
	if (route->kind == ROUTE_GRAPH) {
		destroy_graph(route);
		ZE(EXTENSION(zeCommandListBeginGraphCaptureExp)(route->list, NULL));
	} else if (route->traits->is_recorded) {
		ZE(zeCommandListReset(route->list));
	}
	route->is_closed = false;
	if (route->ledger)
		route->ledger->recorded_count = 0;
}

void route_close(struct route *route)
{
	if (route->ledger)
		close_ledger(route->ledger);
	if (route->kind == ROUTE_GRAPH)
		destroy_graph(route);
	if (route->list != route->runner)
		ZE(zeCommandListDestroy(route->list));
	ZE(route->queue ? zeCommandQueueDestroy(route->queue) : zeCommandListDestroy(route->runner));
}

void launch(const struct route *route, uint32_t groups, ze_event_handle_t signal, ze_event_handle_t wait)
{
	if (route->ledger)
		note_append(route->ledger, groups, route->traits->is_recorded);
	ZE(zeCommandListAppendLaunchKernel(route->list, kernel_for(route->gpu, groups),
					   &(ze_group_count_t){groups, 1, 1}, signal, wait != NULL,
					   wait ? &wait : NULL));
}

void barrier(const struct route *route)
{
	ZE(zeCommandListAppendBarrier(route->list, NULL, 0, NULL));
}

void report_may_lose(int size, const char *reason)
{
	fact("may_lose", "\"command\":%d,\"reason\":\"%s\"", size, reason);
}

void report_erasure(const struct route *route, const struct event *event, int size)
{
	if (event->has_timestamps && route->traits->is_copy)
		report_may_lose(size, "event_reused");
}

void burst(const struct gpu *on, unsigned count)
{
	struct route route = route_open(on, ROUTE_IN_ORDER);

	for (unsigned i = 0; i < count; i++)
		launch(&route, 20 + i % 50, NULL, NULL);
	route_wait(&route);
	route_close(&route);
}
