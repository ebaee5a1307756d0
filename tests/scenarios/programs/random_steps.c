#include "random_steps.h"

enum { MAX_WAITS = 3 };

struct waits {
	ze_event_handle_t events[MAX_WAITS];
	int commands[MAX_WAITS];
	uint32_t count;
};

/* SplitMix64. */
uint32_t pick(struct walk *walk, uint32_t limit)
{
	uint64_t value = walk->state += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return (value ^ value >> 31) % limit;
}

static uint32_t new_size(struct walk *walk)
{
	return (walk->next_size += walk->thread_count) - walk->thread_count;
}

static void add_wait(struct waits *waits, ze_event_handle_t event, int command)
{
	waits->events[waits->count] = event;
	waits->commands[waits->count++] = command;
}

static void report_waits(uint32_t size, const struct waits *waits)
{
	char text[16 * MAX_WAITS] = "";

	for (uint32_t i = 0; i < waits->count; i++) {
		if (waits->commands[i] == UNKNOWN_COMMAND)
			return;
		if (waits->commands[i])
			sprintf(strchr(text, '\0'), "%s%d", *text ? "," : "", waits->commands[i]);
	}
	fact("waits", "\"command\":%u,\"for\":[%s]", size, text);
}

/* A kernel, or on a copy engine a copy or a fill. Returns its size. */
static int append_work(struct walk *walk, const struct route *route, ze_event_handle_t signal,
		       struct waits *waits)
{
	uint32_t size = new_size(walk), count = waits->count;
	char *buffer = walk->gpu.buffer;

	if (count && !pick(walk, 4)) {
		ZE(zeCommandListAppendWaitOnEvents(route->list, count, waits->events));
		count = 0;
	}
	if (!route->traits->is_copy)
		ZE(zeCommandListAppendLaunchKernel(route->list, kernel_for(&walk->gpu, size),
						   &(ze_group_count_t){size, 1, 1}, signal, count,
						   waits->events));
	else if (pick(walk, 2))
		ZE(zeCommandListAppendMemoryCopy(route->list, buffer + BUFFER_BYTES / 2, buffer, size, signal,
						 count, waits->events));
	else
		ZE(zeCommandListAppendMemoryFill(route->list, buffer, "x", 1, size, signal, count,
						 waits->events));
	report_waits(size, waits);
	return (int)size;
}

static void open_gates(struct walk *walk)
{
	for (struct slot *slot = walk->slots; slot < walk->slots + SLOTS; slot++) {
		if (slot->state != SLOT_GATE)
			continue;
		ZE(zeEventHostSignal(slot->event.handle));
		slot->state = SLOT_SIGNALLED;
	}
}

static void lane_wait(struct walk *walk, struct lane *lane)
{
	if (!lane->is_busy)
		return;
	open_gates(walk);
	route_wait(&lane->route);
	lane->is_busy = false;
	for (struct slot *slot = walk->slots; slot < walk->slots + SLOTS; slot++)
		if (slot->lane == lane)
			slot->lane = NULL;
}

void walk_drain(struct walk *walk)
{
	for (unsigned i = 0, first = pick(walk, LANES); i < LANES; i++)
		lane_wait(walk, &walk->lanes[(first + i) % LANES]);
	for (unsigned i = 0; i < SLOTS; i++)
		walk->slots[i].is_awaited = false;
}

static void destroy_recorded_events(struct lane *lane)
{
	while (lane->event_count)
		event_destroy(&lane->events[--lane->event_count]);
	lane->recorded_commands = 0;
}

/* Intel's driver reads freed memory if a graph outlives its events, or an event is used after the immediate
 * list that signalled it is gone. */
void lane_close(struct walk *walk, struct lane *lane)
{
	bool events_go_first = pick(walk, 2) && (gpu.is_simulated || lane->route.kind != ROUTE_GRAPH);

	if (!lane->route.list)
		return;
	for (unsigned i = 0; i < SLOTS && !gpu.is_simulated && !lane->route.traits->is_recorded; i++)
		slot_destroy(&walk->slots[i]);
	if (events_go_first)
		destroy_recorded_events(lane);
	route_close(&lane->route);
	destroy_recorded_events(lane);
	*lane = (struct lane){0};
}

void slot_destroy(struct slot *slot)
{
	if (slot->event.handle)
		event_destroy(&slot->event);
	*slot = (struct slot){0};
}

static struct slot *pick_slot(struct walk *walk)
{
	struct slot *slot = &walk->slots[pick(walk, SLOTS)];

	if (!slot->event.handle)
		slot->event = event_create(&walk->gpu,
					   walk->is_tame ? EVENT_PLAIN : pick(walk, event_kind_count()));
	return slot;
}

static struct waits pick_waits(struct walk *walk, const struct lane *lane)
{
	struct waits waits = {0};

	for (unsigned tries = pick(walk, MAX_WAITS + 1); tries > 0; tries--) {
		struct slot *slot = pick_slot(walk);

		if (slot->state == SLOT_CLEAR && !slot->event.is_counter && slot->event.is_host_visible &&
		    !walk->is_tame && !slot->was_converted && !lane->route.traits->is_synchronous &&
		    !pick(walk, 3))
			*slot = (struct slot){.event = slot->event, .state = SLOT_GATE};
		if (slot->state != SLOT_GATE && slot->state != SLOT_SIGNALLED)
			continue;
		slot->is_awaited = true;
		add_wait(&waits, slot->event.handle, slot->command);
	}
	return waits;
}

/* Whether a command on this lane may erase or replace what the ordinary event holds. */
static bool may_overwrite(const struct slot *slot, const struct lane *lane)
{
	return !slot->is_awaited && (!slot->lane || slot->lane == lane);
}

/* Whether a tracer has to read this counter-based event itself, and so loses its timestamps if another list
 * signals it again too early: where it has host timestamps, or has no pool and work spreads over tiles. */
static bool has_no_stand_in(const struct walk *walk, const struct event *event)
{
	ze_event_counter_based_flags_t flags = 0;
	uint32_t tiles = 0;

	if (!event->is_counter || !event->has_timestamps || event->pool)
		return false;
	ZE(zeDeviceGetSubDevices(walk->gpu.device, &tiles, NULL));
	ZE(NEWER(zeEventGetCounterBasedFlags)(event->handle, &flags));
	return tiles > 1 || flags & ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP;
}

/* NULL if the command is to signal nothing. */
static struct slot *pick_signal(struct walk *walk, struct lane *lane, const struct waits *waits)
{
	struct slot *slot = pick_slot(walk);
	bool is_in_order = lane->route.traits->is_in_order;

	for (uint32_t i = 0; i < waits->count; i++)
		if (waits->events[i] == slot->event.handle)
			return NULL;
	if (!pick(walk, 4) || (slot->event.is_counter ? !is_in_order : !may_overwrite(slot, lane)))
		return NULL;
	if (walk->is_tame && slot->state != SLOT_CLEAR)
		return NULL;
	if (slot->lane)
		report_erasure(&lane->route, &slot->event, slot->command);
	if (slot->lane && slot->lane != lane && has_no_stand_in(walk, &slot->event))
		report_may_lose(slot->command, "event_reused");
	if (slot->event.is_counter || slot->state == SLOT_CLEAR) {
		slot->state = SLOT_SIGNALLED;
	} else {
		if (!is_in_order)
			barrier(&lane->route);
		if (pick(walk, 2))
			ZE(zeCommandListAppendEventReset(lane->route.list, slot->event.handle));
		slot->state = SLOT_STALE;
	}
	slot->lane = lane;
	slot->was_converted |= is_in_order;
	return slot;
}

static void append_immediately(struct walk *walk, struct lane *lane)
{
	if (lane->route.traits->is_synchronous)
		open_gates(walk);

	struct waits waits = pick_waits(walk, lane);
	struct slot *slot = pick_signal(walk, lane, &waits);
	ze_event_handle_t signal = slot ? slot->event.handle : NULL;
	int command = UNKNOWN_COMMAND;
	/* Under implicit scaling Intel's driver aborts if anything but work signals such an event. */
	bool needs_work = slot && !gpu.is_simulated && !slot->event.pool && slot->event.has_timestamps;

	if (signal && !waits.count && !pick(walk, 8) && !needs_work)
		ZE(zeCommandListAppendSignalEvent(lane->route.list, signal));
	else if (!pick(walk, 8) && !needs_work)
		ZE(zeCommandListAppendBarrier(lane->route.list, signal, waits.count, waits.events));
	else
		command = append_work(walk, &lane->route, signal, &waits);
	if (slot) {
		slot->command = command;
		slot->is_kernel = command > 0 && !lane->route.traits->is_copy;
	}
	lane->is_busy = true;
}

/* Timestamps outlive an overlapping replay only by a copy kernel, which the stub GPU does not execute.
 */
static void report_recorded_erasure(const struct route *route, const struct event *event, int size)
{
	report_erasure(route, event, size);
	if (!gpu.is_simulated && event->has_timestamps && route->kind == ROUTE_GRAPH)
		report_may_lose(size, "bad_timestamp");
}

/* A recording that waits for its own ordinary events ends by resetting them, so that it can run again. */
static void record(struct walk *walk, struct lane *lane)
{
	const struct route *route = &lane->route;
	bool has_waits = pick(walk, 2);
	int signalled_by[RECORDED_EVENTS] = {0};

	lane->recorded_commands = 1 + pick(walk, MAX_RECORDED);
	for (unsigned i = 0; i < lane->recorded_commands; i++) {
		struct waits waits = {0};
		unsigned index = pick(walk, RECORDED_EVENTS);
		ze_event_handle_t signal = NULL;

		if (index < lane->event_count && has_waits) {
			add_wait(&waits, lane->events[index].handle, signalled_by[index]);
		} else if (index < lane->event_count) {
			barrier(route);
			report_recorded_erasure(route, &lane->events[index], signalled_by[index]);
			signal = lane->events[index].handle;
		}
		if (!signal && lane->event_count < RECORDED_EVENTS && pick(walk, 3)) {
			index = lane->event_count++;
			lane->events[index] = event_create(
				&walk->gpu,
				pick(walk, route->traits->is_in_order ? event_kind_count() : EVENT_COUNTER));
			signal = lane->events[index].handle;
		}

		lane->recorded_sizes[i] = append_work(walk, route, signal, &waits);
		if (signal)
			signalled_by[index] = lane->recorded_sizes[i];
	}
	if (has_waits)
		barrier(route);
	for (unsigned i = 0; has_waits && i < lane->event_count; i++) {
		if (lane->events[i].is_counter)
			continue;
		report_recorded_erasure(route, &lane->events[i], signalled_by[i]);
		ZE(zeCommandListAppendEventReset(route->list, lane->events[i].handle));
	}
}

static void replay(struct walk *walk, struct lane *lane)
{
	/* Intel's driver may wait for the engine when it makes or resets lists. */
	open_gates(walk);
	/* On Intel's driver, a list that overlaps itself ends the waits of other queues on its engine early.
	 */
	if (pick(walk, 2) || (!gpu.is_simulated && lane->route.kind != ROUTE_GRAPH))
		lane_wait(walk, lane);
	if (lane->recorded_commands && !lane->is_busy && !pick(walk, 4)) {
		route_clear(&lane->route);
		destroy_recorded_events(lane);
	}
	if (!lane->recorded_commands)
		record(walk, lane);
	route_submit(&lane->route);
	/* A copy engine cannot run the kernel that would read back the timestamps of the last run. */
	for (unsigned i = 0; lane->is_busy && lane->route.traits->is_copy && i < lane->recorded_commands; i++)
		report_may_lose(lane->recorded_sizes[i], "replay_overlap");
	lane->is_busy = true;
}

/* Only the simulator's lists never share an engine, on which a wait ahead of its signal would hang. */
static void open_gate_by_kernel(struct walk *walk, struct lane *lane)
{
	struct event gate = event_create(&walk->gpu, pick(walk, EVENT_COUNTER));
	struct route opener =
		route_open(&walk->gpu, pick(walk, 2) ? ROUTE_IN_ORDER : ROUTE_QUEUE_OUT_OF_ORDER);
	uint32_t size = new_size(walk);
	struct waits waits = {{gate.handle}, {(int)size}, 1};

	append_work(walk, &lane->route, NULL, &waits);
	launch(&opener, size, gate.handle, NULL);
	route_run(&opener);
	route_close(&opener);
	open_gates(walk);
	route_wait(&lane->route);
	event_destroy(&gate);
}

static void use_on_host(struct walk *walk, struct slot *slot)
{
	const struct event *event = &slot->event;

	if (slot->state == SLOT_SIGNALLED && event->is_host_visible && pick(walk, 3)) {
		open_gates(walk);
		if (pick(walk, 2))
			event_poll(event->handle);
		else
			ZE(zeEventHostSynchronize(event->handle, FOREVER));
		if (slot->is_kernel)
			event_report_timestamps(&walk->gpu, event, slot->command);
		/* On Intel's driver an in-order list may itself still have to see the signal. */
		if (gpu.is_simulated || (slot->lane && !slot->lane->route.traits->is_in_order))
			slot->lane = NULL;
	}
	if (!event->is_counter && !may_overwrite(slot, NULL))
		return;
	if (!pick(walk, 3)) {
		open_gates(walk);
		/* The event may go while its work runs, but on Intel's driver its pool's memory may not: the
		 * device still writes to it after the host has seen the signal. */
		if (event->pool && !gpu.is_simulated)
			walk_drain(walk);
		slot_destroy(slot);
	} else if (!event->is_counter) {
		ZE(zeEventHostReset(event->handle));
		*slot = (struct slot){.event = *event, .was_converted = slot->was_converted};
	}
}

void walk_step(struct walk *walk)
{
	static const enum route_kind tame_routes[] = {ROUTE_OUT_OF_ORDER, ROUTE_OUT_OF_ORDER,
						      ROUTE_OUT_OF_ORDER, ROUTE_SYNCHRONOUS,
						      ROUTE_IN_ORDER,     ROUTE_COPY};
	struct lane *lane = &walk->lanes[pick(walk, LANES)];
	unsigned action = pick(walk, 20);

	if (!lane->route.list) {
		open_gates(walk);
		lane->route =
			route_open(&walk->gpu, walk->is_tame ? tame_routes[pick(walk, COUNT(tame_routes))]
							     : pick(walk, ROUTE_KINDS));
	}
	if (action < 5)
		use_on_host(walk, pick_slot(walk));
	else if (action == 5)
		lane_wait(walk, lane);
	else if (action == 6)
		usleep(pick(walk, 1500)); /* the tracer's threads get a turn */
	else if (lane->route.traits->is_recorded)
		replay(walk, lane);
	else if (action == 7 && !walk->is_tame && gpu.is_simulated && !lane->route.traits->is_synchronous)
		open_gate_by_kernel(walk, lane);
	else
		append_immediately(walk, lane);
}
