/* `workload steps WORD...` runs the steps that its words name, in order. The table at the end lists them. */
#include <dlfcn.h>
#include <level_zero/layers/zel_tracing_api.h>
#include <pthread.h>
#include <time.h>

#include "tests/scenarios/programs/app.h"

enum { MAX_PLACES = 64, MAX_ALLOCATIONS = 16 };

/* A device in a context, with an immediate list. */
static struct place {
	struct gpu gpu;
	ze_kernel_handle_t kernel;
	ze_command_list_handle_t list, recorded;
	ze_command_queue_handle_t queue;
	ze_event_pool_handle_t events;
	ze_event_handle_t done, gate, wait;
} places[MAX_PLACES], *here;

static size_t place_count;
static unsigned next_word;
static void *allocations[MAX_ALLOCATIONS];
static size_t allocation_count;
static ze_command_queue_flags_t list_flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER;

static uint32_t number(void)
{
	return (uint32_t)strtoul(argument(next_word++), NULL, 10);
}

static void open_place(struct device device)
{
	ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
					 .flags = list_flags,
					 .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
	ze_event_pool_desc_t pool = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
				     .count = 2};

	REQUIRE(place_count < MAX_PLACES);
	here = &places[place_count++];
	here->gpu = gpu_open(device, NULL);
	here->kernel = here->gpu.kernels[0];
	ZE(zeCommandListCreateImmediate(here->gpu.context, device.handle, &queue, &here->list));
	ZE(zeCommandQueueCreate(here->gpu.context, device.handle, &queue, &here->queue));
	ZE(zeEventPoolCreate(here->gpu.context, &pool, 0, NULL, &here->events));
	ZE(zeEventCreate(here->events, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC},
			 &here->done));
	ZE(zeEventCreate(here->events, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = 1},
			 &here->gate));
}

static void open_device(void)
{
	uint32_t index = number();

	REQUIRE(index < device_count);
	open_place(devices[index]);
}

static void open_tile(void)
{
	struct device card = devices[number()];
	ze_device_handle_t tiles[2];
	uint32_t count = COUNT(tiles), tile = number();

	ZE(zeDeviceGetSubDevices(card.handle, &count, tiles));
	REQUIRE(tile < count);
	open_place((struct device){card.driver, tiles[tile]});
}

static void allow_overlap(void)
{
	list_flags = 0;
}

static void choose_kernel(void)
{
	here->kernel = kernel_create(&here->gpu, argument(next_word++));
}

static void append(ze_command_list_handle_t list, uint32_t groups)
{
	ZE(zeCommandListAppendLaunchKernel(list, here->kernel, &(ze_group_count_t){groups, 1, 1}, NULL,
					   here->wait != NULL, &here->wait));
	here->wait = NULL;
}

static void finish(const struct place *place)
{
	ZE(zeCommandListAppendBarrier(place->list, place->done, 0, NULL));
	ZE(zeEventHostSynchronize(place->done, FOREVER));
	ZE(zeEventHostReset(place->done));
	ZE(zeCommandQueueSynchronize(place->queue, FOREVER));
}

static void wait_for_all(void)
{
	for (const struct place *place = places; place < places + place_count; place++)
		if (place->list)
			finish(place);
}

static void launch(void)
{
	for (uint32_t groups = number(), count = number(); count; count--)
		append(here->list, groups);
}

static void launch_and_wait(void)
{
	for (uint32_t groups = number(), count = number(); count; count--) {
		append(here->list, groups);
		finish(here);
	}
}

/* The event says that the kernel is over before its query is. */
static void launch_with_timestamps(void)
{
	ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
					      ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
				     .count = 1};
	ze_event_pool_handle_t pool;
	ze_event_handle_t event;

	ZE(zeEventPoolCreate(here->gpu.context, &desc, 0, NULL, &pool));
	ZE(zeEventCreate(pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC}, &event));
	for (uint32_t groups = number(), count = number(); count; count--) {
		ZE(zeCommandListAppendLaunchKernel(here->list, here->kernel,
						   &(ze_group_count_t){groups, 1, 1}, event, 0, NULL));
		ZE(zeEventHostSynchronize(event, FOREVER));
		ZE(zeEventHostReset(event));
	}
}

static void launch_with_event(void)
{
	for (uint32_t groups = number(), count = number(); count; count--) {
		ZE(zeCommandListAppendLaunchKernel(here->list, here->kernel,
						   &(ze_group_count_t){groups, 1, 1}, here->done, 0, NULL));
		ZE(zeEventHostSynchronize(here->done, FOREVER));
		ZE(zeEventHostReset(here->done));
	}
}

static uint32_t launches_per_thread;
static pthread_barrier_t start_line;

static void *feed(void *argument)
{
	const struct place *place = argument;

	pthread_barrier_wait(&start_line);
	for (uint32_t i = 0; i < launches_per_thread; i++)
		ZE(zeCommandListAppendLaunchKernel(place->list, place->kernel,
						   &(ze_group_count_t){20 + (uint32_t)(place - places), 1, 1},
						   NULL, 0, NULL));
	return NULL;
}

static void launch_from_threads(void)
{
	pthread_t threads[MAX_PLACES];

	launches_per_thread = number();
	pthread_barrier_init(&start_line, NULL, (unsigned)place_count);
	for (size_t i = 0; i < place_count; i++)
		REQUIRE(!pthread_create(&threads[i], NULL, feed, &places[i]));
	for (size_t i = 0; i < place_count; i++)
		pthread_join(threads[i], NULL);
}

static void fill(void)
{
	ZE(zeCommandListAppendMemoryFill(here->list, here->gpu.buffer, "", 1, BUFFER_BYTES, NULL, 0, NULL));
}

static void close_gate(void)
{
	here->wait = here->gate;
}

static void open_gates(void)
{
	for (const struct place *place = places; place < places + place_count; place++)
		ZE(zeEventHostSignal(place->gate));
}

static void record(void)
{
	ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};

	ZE(zeCommandListCreate(here->gpu.context, here->gpu.device, &desc, &here->recorded));
	for (uint32_t groups = number(), count = number(); count; count--)
		append(here->recorded, groups++);
	ZE(zeCommandListClose(here->recorded));
}

static void replay(void)
{
	ZE(zeCommandQueueExecuteCommandLists(here->queue, 1, &here->recorded, NULL));
}

static void destroy_context(void)
{
	finish(here);
	ZE(zeCommandListDestroy(here->list));
	ZE(zeCommandQueueDestroy(here->queue));
	ZE(zeEventDestroy(here->done));
	ZE(zeEventDestroy(here->gate));
	ZE(zeEventPoolDestroy(here->events));
	gpu_close(&here->gpu);
	ZE(zeContextDestroy(here->gpu.context));
	here->list = NULL;
}

static void replace_module(void)
{
	static uint8_t bytes[1 << 16];
	FILE *file = fopen(argument(next_word++), "rb");

	REQUIRE(file);

	ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
				 .format = ZE_MODULE_FORMAT_NATIVE,
				 .inputSize = fread(bytes, 1, sizeof bytes, file),
				 .pInputModule = bytes};

	fclose(file);
	ZE(zeModuleDestroy(here->gpu.module));
	ZE(zeModuleCreate(here->gpu.context, here->gpu.device, &desc, &here->gpu.module, NULL));
}

static void allocate(void)
{
	ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

	REQUIRE(allocation_count < MAX_ALLOCATIONS);
	allocation_count += !zeMemAllocDevice(here->gpu.context, &desc, number(), 64, here->gpu.device,
					      &allocations[allocation_count]);
}

static void allocate_shared(void)
{
	ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
	ze_host_mem_alloc_desc_t host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};

	REQUIRE(allocation_count < MAX_ALLOCATIONS);
	ZE(zeMemAllocShared(here->gpu.context, &desc, &host, number(), 64, here->gpu.device,
			    &allocations[allocation_count++]));
}

static void free_latest(void)
{
	REQUIRE(allocation_count);
	allocation_count -= !zeMemFree(here->gpu.context, allocations[allocation_count - 1]);
}

static zet_metric_group_handle_t activate_memory_profile(zet_metric_group_sampling_type_flags_t sampling)
{
	zet_metric_group_handle_t groups[16];
	uint32_t count = COUNT(groups);

	ZE(zetMetricGroupGet(here->gpu.device, &count, groups));
	for (uint32_t i = 0; i < count; i++) {
		zet_metric_group_properties_t properties = {
			.stype = ZET_STRUCTURE_TYPE_METRIC_GROUP_PROPERTIES};

		ZE(zetMetricGroupGetProperties(groups[i], &properties));
		if (strcmp(properties.name, "MemProfile") != 0 || properties.samplingType != sampling)
			continue;
		ZE(zetContextActivateMetricGroups(here->gpu.context, here->gpu.device, 1, &groups[i]));
		return groups[i];
	}
	fail(__FILE__, __LINE__, "no MemProfile", 0);
}

static void use_own_query(void)
{
	zet_metric_group_handle_t group =
		activate_memory_profile(ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_EVENT_BASED);
	zet_metric_query_pool_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_QUERY_POOL_DESC, .count = 1};
	zet_metric_query_pool_handle_t pool;
	zet_metric_query_handle_t query;
	zet_typed_value_t values[32];
	uint8_t raw[1024];
	size_t size = sizeof raw;

	ZE(zetMetricQueryPoolCreate(here->gpu.context, here->gpu.device, group, &desc, &pool));
	ZE(zetMetricQueryCreate(pool, 0, &query));
	ZE(zetCommandListAppendMetricQueryBegin(here->list, query));
	append(here->list, number());
	ZE(zetCommandListAppendMetricQueryEnd(here->list, query, NULL, 0, NULL));
	finish(here);
	ZE(zetMetricQueryGetData(query, &size, raw));
	ZE(zetMetricGroupCalculateMetricValues(group, ZET_METRIC_GROUP_CALCULATION_TYPE_METRIC_VALUES, size,
					       raw, &(uint32_t){COUNT(values)}, values));
	printf("GpuTime %llu\n", (unsigned long long)values[0].value.ui64);
}

static void open_own_streamer(void)
{
	zet_metric_group_handle_t group =
		activate_memory_profile(ZET_METRIC_GROUP_SAMPLING_TYPE_FLAG_TIME_BASED);
	zet_metric_streamer_desc_t desc = {.stype = ZET_STRUCTURE_TYPE_METRIC_STREAMER_DESC,
					   .notifyEveryNReports = 100,
					   .samplingPeriod = 1000000};
	zet_metric_streamer_handle_t streamer;

	printf("streamer %#x\n",
	       zetMetricStreamerOpen(here->gpu.context, here->gpu.device, group, &desc, NULL, &streamer));
}

static void sleep_ms(void)
{
	usleep(1000 * number());
}

static void hold_until_input_ends(void)
{
	puts("holding");
	while (getchar() != EOF)
		;
}

static void print_variable(void)
{
	puts(getenv(argument(next_word++)) ?: "unset");
}

static void open_files(void)
{
	for (uint32_t count = number(); count; count--)
		REQUIRE(dup(STDIN_FILENO) >= 0);
}

static void print_launch(ze_command_list_append_launch_kernel_params_t *parameters, ze_result_t result,
			 void *data, void **instance_data)
{
	(void)parameters, (void)result, (void)data, (void)instance_data;
	puts("launch");
}

/* As a profiler in the program does. Old loaders lack the function. */
static void start_profiler(void)
{
	ze_result_t (*enable_layer)(void) = dlsym(RTLD_DEFAULT, "zelEnableTracingLayer");
	zel_core_callbacks_t callbacks = {.CommandList.pfnAppendLaunchKernelCb = print_launch};
	zel_tracer_desc_t desc = {.stype = ZEL_STRUCTURE_TYPE_TRACER_DESC, .pUserData = places};
	zel_tracer_handle_t tracer;

	REQUIRE(enable_layer);
	ZE(enable_layer());
	ZE(zelTracerCreate(&desc, &tracer));
	ZE(zelTracerSetPrologues(tracer, &callbacks));
	ZE(zelTracerSetEnabled(tracer, true));
}

static void print_sysman_state(void)
{
	ze_result_t (*list_drivers)(uint32_t *, void *) = dlsym(RTLD_DEFAULT, "zesDriverGet");

	if (zeDriverGetExtensionFunctionAddress(devices->driver, "zesDriverGet", (void **)&list_drivers))
		REQUIRE(list_drivers);
	puts(list_drivers(&(uint32_t){0}, NULL) ? "sysman is off" : "sysman is on");
}

static void quit_at_once(void)
{
	_exit(EXIT_SUCCESS);
}

/* Launches in batches on all open places in turn, and prints the nanoseconds for each. */
static void time_launches(void)
{
	enum { BATCH = 100 };
	uint32_t count = number();
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (uint32_t i = 0; i < count; i++) {
		here = &places[i / BATCH % place_count];
		append(here->list, 1);
		if (i % BATCH == BATCH - 1)
			finish(here);
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.0f\n",
	       ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / count);
}

/* A kernel of N groups lasts N microseconds. */
static const struct {
	const char *word;
	void (*run)(void);
} steps[] = {
	{"device", open_device},             /* INDEX, in a new context; the next steps apply to it */
	{"tile", open_tile},                 /* INDEX TILE, likewise */
	{"out-of-order", allow_overlap},     /* for devices that are opened from now on */
	{"kernel", choose_kernel},           /* NAME; at first it is scale */
	{"launch", launch},                  /* GROUPS COUNT */
	{"step", launch_and_wait},           /* GROUPS COUNT, waiting for each */
	{"stamped", launch_with_timestamps}, /* likewise, on a timestamp event that is then reset */
	{"signalled", launch_with_event},    /* likewise, on a plain event */
	{"threads", launch_from_threads},    /* COUNT, for each open device from a thread of its own */
	{"fill", fill},
	{"wait", wait_for_all},
	{"gate", close_gate}, /* the next launch waits until "open" */
	{"open", open_gates},
	{"record", record}, /* GROUPS COUNT, each with one group more */
	{"replay", replay},
	{"destroy", destroy_context},
	{"module", replace_module},   /* PATH of a native binary */
	{"allocate", allocate},       /* BYTES; may fail */
	{"shared", allocate_shared},  /* BYTES */
	{"free", free_latest},        /* may fail */
	{"own-query", use_own_query}, /* GROUPS */
	{"own-streamer", open_own_streamer},
	{"sleep", sleep_ms}, /* MILLISECONDS */
	{"hold", hold_until_input_ends},
	{"getenv", print_variable}, /* NAME */
	{"files", open_files},      /* COUNT */
	{"profile", start_profiler},
	{"sysman", print_sysman_state},
	{"quit", quit_at_once},
	{"time", time_launches}, /* COUNT */
};

BARE_SCENARIO(steps)
{
	find_devices();
	for (const char *word; *(word = argument(next_word++));) {
		size_t i = 0;

		while (i < COUNT(steps) && strcmp(steps[i].word, word) != 0)
			i++;
		REQUIRE(i < COUNT(steps));
		steps[i].run();
	}
	wait_for_all();
}
