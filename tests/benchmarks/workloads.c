/* Overhead workloads: workloads measure NAME COUNT SIZE. SIZE is what the cost of one operation must not grow
 * with. */
#include <level_zero/ze_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "tests/benchmarks/cost.h"
#include "tests/benchmarks/launching.h"
#include "tests/scenarios/programs/module.h"

static long count, size;

static ze_event_handle_t *create_events(long how_many)
{
	return create_events_with(how_many, 0, ZE_EVENT_SCOPE_FLAG_HOST);
}

static void *call_in_thread(void *unused)
{
	ze_kernel_handle_t kernel = kernel_create(&gpu, "scale");
	float value = 2;

	TIMED for (long i = 0; i < count / size; i++)
		ZE(zeKernelSetArgumentValue(kernel, 2, sizeof value, &value));
	return unused;
}

static void *launch_in_thread(void *unused)
{
	struct gpu own = gpu_open(devices[0], gpu.context);
	ze_command_list_handle_t list = open_list(&own);

	TIMED for (long i = 0; i < count / size; i++)
	{
		launch(list, own.kernels[0], NULL, 0, NULL);
		synchronize_now_and_then(list, i);
	}
	synchronize(list);
	return unused;
}

static void run_threads(void *(*function)(void *))
{
	pthread_t threads[size];

	for (long i = 0; i < size; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, function, NULL));
	for (long i = 0; i < size; i++)
		pthread_join(threads[i], NULL);
}

static void calls(void)
{
	run_threads(call_in_thread);
}

static void launches(void)
{
	run_threads(launch_in_thread);
}

static void on_devices(void)
{
	struct gpu opened[MAX_DEVICES] = {0};
	ze_command_list_handle_t lists[MAX_DEVICES] = {0};

	REQUIRE(size > 0 && size <= device_count);
	for (long i = 0; i < size; i++) {
		opened[i] = gpu_open(devices[i], gpu.context);
		lists[i] = open_list(&opened[i]);
	}
	TIMED for (long i = 0; i < count; i++)
	{
		launch(lists[i % size], opened[i % size].kernels[0], NULL, 0, NULL);
		synchronize_now_and_then(lists[i % size], i / size);
	}
}

static void long_names(void)
{
	ze_kernel_handle_t *kernels = calloc((size_t)size, sizeof(ze_kernel_handle_t));
	ze_command_list_handle_t list = open_list(&gpu);
	char name[4096];

	memset(name, 'k', sizeof name);
	for (long i = 0; i < size; i++) {
		snprintf(name + sizeof name - 24, 24, "%ld", i);
		kernels[i] = bare_kernel(name);
	}
	TIMED for (long i = 0; i < count; i++)
	{
		launch(list, kernels[i % size], NULL, 0, NULL);
		synchronize_now_and_then(list, i);
	}
	free(kernels);
}

static void copies(void)
{
	ze_command_list_handle_t list = open_list(&gpu);

	TIMED for (long i = 0; i < count; i++)
	{
		ZE(zeCommandListAppendMemoryCopy(list, gpu.buffer + 4096, gpu.buffer, 256, NULL, 0, NULL));
		synchronize_now_and_then(list, i);
	}
}

static void polls(void)
{
	ze_event_handle_t *event = create_events(1);

	TIMED for (long i = 0; i < count; i++) REQUIRE(zeEventQueryStatus(*event) == ZE_RESULT_NOT_READY);
	free(event);
}

static void wait_lists(void)
{
	ze_command_list_handle_t list = open_list(&gpu);
	ze_event_handle_t *events = create_events(size);

	for (long i = 0; i < size; i++)
		launch(list, gpu.kernels[0], events[i], 0, NULL);
	TIMED for (long i = 0; i < count; i++)
	{
		launch(list, gpu.kernels[0], NULL, size, events);
		synchronize_now_and_then(list, i);
	}
	free(events);
}

static void live_events(void)
{
	ze_command_list_handle_t list = open_list(&gpu);
	ze_event_handle_t *events = create_events(size);

	TIMED for (long i = 0; i < count; i++)
	{
		launch(list, gpu.kernels[0], events[i % size], 0, NULL);
		ZE(zeEventHostSynchronize(events[i % size], FOREVER));
		ZE(zeEventHostReset(events[i % size]));
	}
	free(events);
}

/* SIZE launches at a time queue up behind a gate. */
static void in_flight(void)
{
	ze_command_list_handle_t list = open_list(&gpu);
	ze_event_handle_t *gate = create_events(1);

	for (long done = 0; done < count; done += size) {
		TIMED for (long i = 0; i < size; i++) launch(list, gpu.kernels[0], NULL, i == 0, gate);
		ZE(zeEventHostSignal(*gate));
		synchronize(list);
		ZE(zeEventHostReset(*gate));
	}
	free(gate);
}

static void allocations(void)
{
	ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
	void **live = calloc((size_t)size, sizeof *live);

	TIMED for (long i = 0; i < count; i++)
	{
		if (live[i % size])
			ZE(zeMemFree(gpu.context, live[i % size]));
		ZE(zeMemAllocDevice(gpu.context, &desc, 256, 64, gpu.device, &live[i % size]));
	}
	free(live);
}

/* The processor time of the whole process, while it sleeps for COUNT milliseconds after one launch. */
static void idle(void)
{
	ze_command_list_handle_t list = open_list(&gpu);

	launch(list, gpu.kernels[0], NULL, 0, NULL);
	synchronize(list);
	usleep(300000);
	busy_ns = -xt_clock_read(CLOCK_PROCESS_CPUTIME_ID);
	usleep((useconds_t)count * 1000);
	busy_ns += xt_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

SCENARIO(measure)
{
	static const char *const names[] = {"calls",     "launches",    "devices",    "long_names",
					    "copies",    "polls",       "wait_lists", "live_events",
					    "in_flight", "allocations", "idle"};
	static void (*const workloads[])(void) = {calls,     launches,    on_devices, long_names,
						  copies,    polls,       wait_lists, live_events,
						  in_flight, allocations, idle};
	unsigned chosen = choice(0, names, XT_COUNT(names));

	count = strtol(argument(1), NULL, 10);
	size = strtol(argument(2), NULL, 10);
	REQUIRE(count > 0 && size > 0);
	workloads[chosen]();
	print_cost(count);
}
