/* Each way to use an event, with each kind of event, on each kind of list: event_use USE EVENT [ROUTE].
 * The hundreds of a kernel's group count are its route's number, plus one. */
#include "event.h"
#include "route.h"

static enum event_kind kind;

static uint32_t groups_on(const struct route *route, uint32_t step)
{
	return 100 * (route->kind + 1) + step;
}

static void wait_for_event(struct route *route, const struct event *event, bool polls)
{
	/* Intel's driver signals copies of the counter-based events in a graph. */
	if (!event->is_host_visible || (route->kind == ROUTE_GRAPH && event->is_counter))
		route_wait(route);
	else if (polls)
		event_poll(event->handle);
	else
		ZE(zeEventHostSynchronize(event->handle, FOREVER));
}

static void read_timestamps(const struct route *route, const struct event *event, uint32_t step)
{
	if (route->kind != ROUTE_GRAPH || !event->is_counter)
		event_report_timestamps(&gpu, event, groups_on(route, step));
}

static void reset_on_host(struct route *route, struct event *event)
{
	for (uint32_t step = 0; step < 6; step++) {
		launch(route, groups_on(route, step), event->handle, NULL);
		route_submit(route);
		wait_for_event(route, event, step % 2);
		read_timestamps(route, event, step);
		if (!event->is_counter)
			ZE(zeEventHostReset(event->handle));
		if (route->traits->is_recorded)
			route_wait(route);
		route_clear(route);
	}
}

static void reuse_without_reset(struct route *route, struct event *event)
{
	for (uint32_t step = 0; step <= 50; step += 10) {
		if (step)
			report_erasure(route, event, groups_on(route, step - 10));
		launch(route, groups_on(route, step), event->handle, NULL);
		if (!route->traits->is_in_order)
			barrier(route);
	}
	route_run(route);
	read_timestamps(route, event, 50);
}

static void reset_on_device(struct route *route, struct event *event)
{
	launch(route, groups_on(route, 1), event->handle, NULL);
	report_erasure(route, event, groups_on(route, 1));
	barrier(route);
	ZE(zeCommandListAppendEventReset(route->list, event->handle));
	barrier(route);
	launch(route, groups_on(route, 90), event->handle, NULL);
	route_run(route);
	read_timestamps(route, event, 90);
}

/* The next event gets the same handle. Only a counter-based one may go while its work runs. */
static void destroy_early(struct route *route, struct event *event)
{
	for (uint32_t step = 0; step < 6; step++) {
		launch(route, groups_on(route, step), event->handle, NULL);
		route_submit(route);
		if (route->traits->is_recorded)
			route_wait(route);
		else if (!event->is_counter)
			wait_for_event(route, event, false);
		event_destroy(event);
		*event = event_create(&gpu, kind);
		route_clear(route);
	}
}

/* The work waits for a signal that this same thread gives later, so a call that blocks hangs the program. */
static void signal_late(struct route *route, struct event *event)
{
	ze_event_handle_t gate = plain_event();

	if (route->traits->is_synchronous)
		ZE(zeEventHostSignal(gate));
	launch(route, groups_on(route, 0), event->handle, gate);
	report_erasure(route, event, groups_on(route, 0));
	barrier(route);
	if (!event->is_counter)
		ZE(zeCommandListAppendEventReset(route->list, event->handle));
	launch(route, groups_on(route, 31), event->handle, NULL);
	route_submit(route);
	usleep(3000);
	if (!route->traits->is_synchronous && event->is_host_visible && route->kind != ROUTE_GRAPH)
		REQUIRE(zeEventHostSynchronize(event->handle, 0) == ZE_RESULT_NOT_READY);
	ZE(zeEventHostSignal(gate));
	route_wait(route);
	read_timestamps(route, event, 31);
}

static void wait_on_other_list(struct route *route, struct event *event)
{
	bool stays_inside = route->kind == ROUTE_GRAPH;
	struct route other = route_open(&gpu, ROUTE_OUT_OF_ORDER);

	launch(route, groups_on(route, 0), event->handle, NULL);
	if (!stays_inside)
		route_submit(route);
	launch(stays_inside ? route : &other, groups_on(route, 1), NULL, event->handle);
	fact("waits", "\"command\":%u,\"for\":[%u]", groups_on(route, 1), groups_on(route, 0));
	if (stays_inside)
		route_submit(route);
	route_wait(route);
	route_wait(&other);
	route_close(&other);
}

static void replay(struct route *route, struct event *event)
{
	launch(route, groups_on(route, 0), event->handle, NULL);
	launch(route, groups_on(route, 1), NULL, NULL);
	for (int run = 0; run < 4; run++) {
		route_run(route);
		read_timestamps(route, event, 0);
		if (!event->is_counter && run % 2 && route->traits->is_recorded)
			ZE(zeEventHostReset(event->handle));
	}
}

static void replay_without_waiting(struct route *route, struct event *event)
{
	launch(route, groups_on(route, 0), event->handle, NULL);
	launch(route, groups_on(route, 1), NULL, NULL);
	for (int run = 0; run < 4; run++)
		route_submit(route);
	route_wait(route);
	read_timestamps(route, event, 0);
}

/* The program has the device copy its timestamps, as SYCL's command buffers do. */
static void query_on_device(struct route *route, struct event *event)
{
	ze_kernel_timestamp_result_t *stamps = host_memory(sizeof *stamps);

	launch(route, groups_on(route, 0), event->handle, NULL);
	ZE(zeCommandListAppendQueryKernelTimestamps(route->list, 1, &event->handle, stamps, NULL, NULL, 1,
						    &event->handle));
	route_run(route);
	report_timestamps(&gpu, stamps, groups_on(route, 0));
}

#define USES(X)                                                                                              \
	X(reset_on_host)                                                                                     \
	X(reuse_without_reset)                                                                               \
	X(reset_on_device)                                                                                   \
	X(destroy_early)                                                                                     \
	X(signal_late) X(wait_on_other_list) X(replay) X(replay_without_waiting) X(query_on_device)
#define NAME(use) #use,
#define FUNCTION(use) use,

static void use_on(struct route *route)
{
	static const char *const names[] = {USES(NAME)};
	static void (*const uses[])(struct route *, struct event *) = {USES(FUNCTION)};

	if (event_kind_is_counter(kind) && !route->traits->is_in_order)
		return;

	struct event event = event_create(&gpu, kind);

	uses[choice(0, names, COUNT(names))](route, &event);
	if (!route->traits->is_recorded)
		route_wait(route);
	event_destroy(&event);
}

SCENARIO(event_use)
{
	kind = choice(1, event_kind_names, EVENT_KINDS);
	for_each_route(argument(2), use_on);
}
