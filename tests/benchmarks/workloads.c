/* Overhead workloads: workloads measure NAME COUNT SIZE. Prints the nanoseconds of processor time that one
 * operation took on the calling threads, and the peak memory in MB. SIZE is what that must not grow with. */
#include <fcntl.h>
#include <level_zero/ze_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/stamp.h"
#include "common/text.h"
#include "tests/scenarios/programs/app.h"
#include "tests/scenarios/programs/module.h"

enum { SYNC_PERIOD = 256 };

static long count, size;
static _Atomic int64_t busy_ns;

static int64_t processor_time(void)
{
	return xt_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Counts the processor time of the statement that follows. */
#define TIMED for (int64_t began = processor_time(), once = 1; once--; busy_ns += processor_time() - began)

static ze_command_list_handle_t open_list(const struct gpu *on)
{
	ze_command_queue_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
					.flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
					.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
	ze_command_list_handle_t list;

	ZE(zeCommandListCreateImmediate(on->context, on->device, &desc, &list));
	return list;
}

static ze_event_handle_t *create_events_with(long how_many, ze_event_pool_flags_t flags,
					     ze_event_scope_flags_t signal)
{
	ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
				     ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags, (uint32_t)how_many};
	ze_event_handle_t *events = calloc((size_t)how_many, sizeof(ze_event_handle_t));
	ze_event_pool_handle_t pool;

	ZE(zeEventPoolCreate(gpu.context, &desc, 0, NULL, &pool));
	for (long i = 0; i < how_many; i++)
		ZE(zeEventCreate(pool,
				 &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .index = (uint32_t)i,
						    .signal = signal},
				 &events[i]));
	return events;
}

static ze_event_handle_t *create_events(long how_many)
{
	return create_events_with(how_many, 0, ZE_EVENT_SCOPE_FLAG_HOST);
}

static void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, ze_event_handle_t signal,
		   long wait_count, ze_event_handle_t *waits)
{
	ZE(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, signal,
					   (uint32_t)wait_count, waits));
}

static void synchronize(ze_command_list_handle_t list)
{
	static __typeof__(zeCommandListHostSynchronize) *_Atomic wait;

	if (!wait)
		wait = NEWER(zeCommandListHostSynchronize);
	ZE(wait(list, FOREVER));
}

static void synchronize_now_and_then(ze_command_list_handle_t list, long index)
{
	if (index % SYNC_PERIOD == SYNC_PERIOD - 1)
		synchronize(list);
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

/* The driver's calls that exact times need, and nothing else of a tracer's: see floors.py. */
enum timing { UNTIMED = 1, SIGNALLED, READ };

/* As the tracer's timers, which have been on a regular list and so never turn counter-based. */
static ze_event_handle_t *create_timers(long how_many)
{
	ze_event_handle_t *timers = create_events_with(how_many, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, 0);
	ze_command_list_handle_t never_run;

	ZE(zeCommandListCreate(gpu.context, gpu.device,
			       &(ze_command_list_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC},
			       &never_run));
	for (long i = 0; i < how_many; i++)
		ZE(zeCommandListAppendSignalEvent(never_run, timers[i]));
	return timers;
}

/* SIZE is an enum timing. With an event, the program waits for each launch and resets the event. */
static void time_launches(ze_event_handle_t event)
{
	ze_command_list_handle_t list = open_list(&gpu);
	ze_event_handle_t *timers = create_timers(SYNC_PERIOD);
	ze_kernel_timestamp_result_t times;

	TIMED for (long i = 0; i < count; i++)
	{
		launch(list, gpu.kernels[0], size == UNTIMED ? event : timers[i % SYNC_PERIOD], 0, NULL);
		if (event && size != UNTIMED)
			ZE(zeCommandListAppendSignalEvent(list, event));
		if (event) {
			ZE(zeEventHostSynchronize(event, FOREVER));
			ZE(zeEventHostReset(event));
		} else {
			synchronize_now_and_then(list, i);
		}
		for (int j = 0; size == READ && i % SYNC_PERIOD == SYNC_PERIOD - 1 && j < SYNC_PERIOD; j++)
			ZE(zeEventQueryKernelTimestamp(timers[j], &times));
	}
	free(timers);
}

static void timed_launches(void)
{
	time_launches(NULL);
}

static void timed_waits(void)
{
	ze_event_handle_t *event = create_events(1);

	time_launches(*event);
	free(event);
}

/* SIZE bytes for each operation go to a file, in batches as large as the tracer's. */
static void writes(void)
{
	static char batch[1 << 20];
	int file = open("written", O_WRONLY | O_CREAT | O_EXCL, 0600);

	memset(batch, ' ', sizeof batch);
	TIMED for (long done = 0; done < count * size; done += (long)sizeof batch)
		REQUIRE(write(file, batch, sizeof batch) == sizeof batch);
	close(file);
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

/* getrusage would count the process that started this one. */
static long peak_kilobytes(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];
	long peak = 0;

	REQUIRE(status);
	while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %ld", &peak) != 1)
		;
	fclose(status);
	return peak;
}

SCENARIO(measure)
{
	static const char *const names[] = {"calls",       "launches",    "devices",    "long_names",
					    "copies",      "polls",       "wait_lists", "live_events",
					    "in_flight",   "allocations", "idle",       "timed_launches",
					    "timed_waits", "writes"};
	static void (*const workloads[])(void) = {calls, launches,       on_devices,  long_names, copies,
						  polls, wait_lists,     live_events, in_flight,  allocations,
						  idle,  timed_launches, timed_waits, writes};
	unsigned chosen = choice(0, names, XT_COUNT(names));

	count = strtol(argument(1), NULL, 10);
	size = strtol(argument(2), NULL, 10);
	REQUIRE(count > 0 && size > 0);
	workloads[chosen]();
	printf("%.2f %.1f\n", (double)busy_ns / (double)count, (double)peak_kilobytes() / 1024);
}
