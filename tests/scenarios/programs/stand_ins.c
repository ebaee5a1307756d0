/* The first thing that a program does with the plain event of a kernel on an out-of-order list, which is
 * where a tracer may put a timer in the event's place: first_use USE running|finished. */
#include <level_zero/ze_ddi.h>
#include <pthread.h>

#include "event.h"
#include "route.h"

enum { LONG_GROUPS = 150000, LATER_US = 150000 /* by when a late signal would have come */ };

static struct route first, second;
static ze_event_handle_t event;
static bool is_running;

/* Whether the kernel goes on for a while yet. On a busy machine it may be over sooner than was meant. */
static bool goes_on(void)
{
	return NEWER(zeCommandListHostSynchronize)(first.list, 30000000) == ZE_RESULT_NOT_READY;
}

static void require_clear_for_good(void)
{
	REQUIRE(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
	usleep(LATER_US);
	REQUIRE(zeEventHostSynchronize(event, 0) == ZE_RESULT_NOT_READY);
}

static void query(void)
{
	REQUIRE(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY || !is_running || !goes_on());
	route_wait(&first);
	ZE(zeEventQueryStatus(event));
	ZE(zeEventQueryStatus(event));
}

static void wait_in_vain(void)
{
	REQUIRE(zeEventHostSynchronize(event, 15000000) == ZE_RESULT_NOT_READY || !is_running || !goes_on());
	ZE(zeEventHostSynchronize(event, 60000000000));
	ZE(zeEventHostReset(event));
	require_clear_for_good();
}

static void wait_long(void)
{
	ZE(zeEventHostSynchronize(event, FOREVER));
	REQUIRE(!goes_on());
	ZE(zeEventHostReset(event));
	require_clear_for_good();
}

/* The first kernel's signal is still there when the second is launched. */
static void reset_early_and_reuse(void)
{
	ZE(zeEventHostReset(event));
	route_wait(&first);
	usleep(LATER_US);
	launch(&first, 11, event, NULL);
	route_wait(&first);
	ZE(zeEventHostReset(event));
	require_clear_for_good();
}

/* A kernel that still runs signals it afterwards. */
static void reset_on_host(void)
{
	ZE(zeEventHostReset(event));
	if (!is_running)
		require_clear_for_good();
	else if (goes_on())
		ZE(zeEventHostSynchronize(event, FOREVER));
}

static void *signal_soon(void *unused)
{
	usleep(5000);
	ZE(zeEventHostSignal(event));
	return unused;
}

static void signal_on_host(void)
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, signal_soon, NULL));
	ZE(zeEventHostSynchronize(event, FOREVER));
	REQUIRE(!is_running || goes_on());
	pthread_join(thread, NULL);
}

static void reset_on_device(void)
{
	ZE(zeCommandListAppendWaitOnEvents(second.list, 1, &event));
	barrier(&second);
	ZE(zeCommandListAppendEventReset(second.list, event));
	route_wait(&second);
	require_clear_for_good();
}

static void signal_again(void)
{
	barrier(&first);
	launch(&first, 11, event, NULL);
	route_wait(&first);
	ZE(zeEventHostReset(event));
	require_clear_for_good();
}

/* The new event may get the same handle. */
static void replace(void)
{
	struct event old = event_create(&gpu, EVENT_PLAIN);

	launch(&first, 11, old.handle, event);
	route_wait(&first);
	event_destroy(&old);
	event = plain_event();
	require_clear_for_good();
}

static void wait_in_recording(void)
{
	struct route recorded = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);

	launch(&recorded, 11, NULL, event);
	route_run(&recorded);
	route_run(&recorded);
}

static void wait_on_other_list(void)
{
	ZE(zeCommandListAppendWaitOnEvents(second.list, 1, &event));
	launch(&second, 11, NULL, NULL);
	route_run(&second);
}

static void wait_on_other_device(void)
{
	struct gpu other = gpu_open(devices[device_count - 1], gpu.context);
	struct route there = route_open(&other, ROUTE_IN_ORDER);

	launch(&there, 11, NULL, event);
	route_run(&there);
}

/* The loader's own table leads past a preloaded library. Some loaders give it for no version but theirs. */
static void wait_unseen(void)
{
	ze_event_dditable_t table = {0};

	for (ze_api_version_t version = ZE_API_VERSION_1_0; zeGetEventProcAddrTable(version, &table);
	     version++)
		REQUIRE(version < ZE_API_VERSION_CURRENT);
	ZE(table.pfnHostSynchronize(event, FOREVER));
}

/* On an in-order list an event may turn counter-based, which the host cannot signal. This one no longer does.
 */
static void use_in_order(void)
{
	struct route in_order = route_open(&gpu, ROUTE_IN_ORDER);

	ZE(zeEventHostSynchronize(event, FOREVER));
	ZE(zeEventHostReset(event));
	launch(&in_order, 11, event, NULL);
	route_wait(&in_order);
	ZE(zeEventHostSignal(event));
}

static void wait_for_second(void)
{
	ze_command_queue_handle_t queue;
	const ze_command_queue_desc_t synchronous = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
						     .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};

	if (second.queue && !second.runs) {
		ZE(zeCommandQueueCreate(gpu.context, gpu.device, &synchronous, &queue));
		ZE(zeCommandListClose(second.list));
		ZE(zeCommandQueueExecuteCommandLists(queue, 1, &second.list, NULL));
	}
	route_wait(&second);
}

/* The handler is registered first, and so runs after a tracer's. */
static void submit_at_exit(void)
{
	second = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);
	launch(&second, 11, NULL, event);
}

static void wait_at_exit(void)
{
	submit_at_exit();
	route_submit(&second);
}

BARE_SCENARIO(first_use)
{
	static const char *const names[] = {"query",
					    "wait_in_vain",
					    "reset_on_host",
					    "signal_on_host",
					    "reset_on_device",
					    "signal_again",
					    "replace",
					    "wait_in_recording",
					    "wait_on_other_list",
					    "wait_on_other_device",
					    "wait_unseen",
					    "wait_at_exit",
					    "use_in_order",
					    "wait_long",
					    "reset_early_and_reuse",
					    "submit_at_exit"};
	static void (*const uses[])(void) = {
		query,         wait_in_vain, reset_on_host,     signal_on_host,     reset_on_device,
		signal_again,  replace,      wait_in_recording, wait_on_other_list, wait_on_other_device,
		wait_unseen,   wait_at_exit, use_in_order,      wait_long,          reset_early_and_reuse,
		submit_at_exit};
	void (*use)(void) = uses[choice(0, names, COUNT(names))];

	atexit(wait_for_second);
	find_devices();
	gpu = gpu_open(devices[0], NULL);
	first = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	second = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	event = plain_event();
	is_running = !strcmp(argument(1), "running");
	launch(&first,
	       !is_running                                 ? 10
	       : use == signal_on_host || use == wait_long ? 6 * LONG_GROUPS
							   : LONG_GROUPS,
	       event, NULL);
	if (!is_running) {
		route_wait(&first);
		usleep(4000);
	}
	use();
	if (use != wait_at_exit && use != submit_at_exit)
		route_wait(&first);
}

/* As SYCL's in-order queue on Max GPUs: each kernel waits for the one before, and a few events go round. */
SCENARIO(chain)
{
	struct route routes[2] = {route_open(&gpu, ROUTE_OUT_OF_ORDER), route_open(&gpu, ROUTE_OUT_OF_ORDER)};
	ze_event_handle_t events[16];

	for (unsigned i = 0; i < COUNT(events); i++)
		events[i] = plain_event();
	for (unsigned i = 0; i < 600; i++) {
		ze_event_handle_t signal = events[i % COUNT(events)];

		if (i >= COUNT(events)) {
			ZE(zeEventHostSynchronize(events[(i + 1) % COUNT(events)], FOREVER));
			ZE(zeEventHostReset(signal));
		}
		launch(&routes[i / 7 % 2], 10 + i, signal, i ? events[(i - 1) % COUNT(events)] : NULL);
		if (i)
			fact("waits", "\"command\":%u,\"for\":[%u]", 10 + i, 9 + i);
	}
	route_wait(&routes[0]);
	route_wait(&routes[1]);
}

SCENARIO(independent_kernels)
{
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);

	launch(&route, LONG_GROUPS, plain_event(), NULL);
	launch(&route, 10, plain_event(), NULL);
	route_wait(&route);
}
