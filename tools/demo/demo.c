/* xputrace-demo: an ordinary Level Zero program that gives every GPU a few milliseconds of work to trace.
 *
 * On each device, with events between the stages:
 *   copy list      uploads x
 *   compute list   fills y, then runs saxpy and scale
 *   recorded list  relax_grid, a barrier and damp, executed several times
 *   copy list      downloads y
 *
 * It makes only calls that loader 1.8 has. It does not check y, because simulated GPUs compute nothing. */
#include <level_zero/ze_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

#define SIDE 512
#define ITEMS (SIDE * SIDE)
#define BYTES (ITEMS * sizeof(float))
#define REPLAYS 3
#define FOREVER UINT64_MAX

#define ZE(call) require(call, #call)

enum stage { UPLOADED, FILLED, COMBINED, SCALED, DOWNLOADED, STAGE_COUNT };

static const struct {
	ze_group_count_t groups;
	uint32_t group_size[3];
	float a;
} shapes[DEMO_KERNEL_COUNT] = {
	[DEMO_SAXPY] = {{ITEMS / 256, 1, 1}, {256, 1, 1}, 2},
	[DEMO_SCALE] = {{ITEMS / 4 / 128, 1, 1}, {128, 1, 1}, 0.5f},
	[DEMO_RELAX] = {{SIDE / 16, SIDE / 8, 1}, {16, 8, 1}, 0.25f},
	[DEMO_DAMP] = {{8, 8, 4}, {8, 4, 4}, 0.01f},
};

struct gpu {
	ze_context_handle_t context;
	ze_device_handle_t device;
	ze_module_handle_t module;
	ze_kernel_handle_t kernels[DEMO_KERNEL_COUNT];
	void *host, *x, *y;
	ze_event_pool_handle_t pool;
	ze_event_handle_t events[STAGE_COUNT];
	ze_command_list_handle_t copy_list, compute_list, recorded_list;
	ze_command_queue_handle_t queue;
};

static void require(ze_result_t result, const char *call)
{
	if (result == ZE_RESULT_SUCCESS)
		return;
	fprintf(stderr, "xputrace-demo: error 0x%x from %s\n", (unsigned)result, call);
	exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	if (!memory)
		require(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "calloc");
	return memory;
}

/* The first queue group that computes, or that only copies. Failing that, the first of all. */
static uint32_t find_queue_group(ze_device_handle_t device, bool computes)
{
	ze_command_queue_group_properties_t groups[8];
	uint32_t count = sizeof(groups) / sizeof(groups[0]);

	for (uint32_t i = 0; i < count; i++)
		groups[i] = (ze_command_queue_group_properties_t){
			.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
	ZE(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
	for (uint32_t i = 0; i < count; i++) {
		if (computes == !!(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
			return i;
	}
	return 0;
}

static void create_memory(struct gpu *gpu)
{
	ze_host_mem_alloc_desc_t host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
	ze_device_mem_alloc_desc_t device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

	ZE(zeMemAllocHost(gpu->context, &host, BYTES, 64, &gpu->host));
	ZE(zeMemAllocDevice(gpu->context, &device, BYTES, 64, gpu->device, &gpu->x));
	ZE(zeMemAllocDevice(gpu->context, &device, BYTES, 64, gpu->device, &gpu->y));
	for (int i = 0; i < ITEMS; i++)
		((float *)gpu->host)[i] = (float)(i % SIDE) / SIDE;
}

static void create_kernels(struct gpu *gpu)
{
	ZE(zeModuleCreate(gpu->context, gpu->device, &demo_module, &gpu->module, NULL));
	for (int i = 0; i < DEMO_KERNEL_COUNT; i++) {
		ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
					 .pKernelName = demo_kernel_names[i]};
		const uint32_t *size = shapes[i].group_size;

		ZE(zeKernelCreate(gpu->module, &desc, &gpu->kernels[i]));
		ZE(zeKernelSetGroupSize(gpu->kernels[i], size[0], size[1], size[2]));
		ZE(zeKernelSetArgumentValue(gpu->kernels[i], 0, sizeof(gpu->y), &gpu->y));
		ZE(zeKernelSetArgumentValue(gpu->kernels[i], 1, sizeof(gpu->x), &gpu->x));
		ZE(zeKernelSetArgumentValue(gpu->kernels[i], 2, sizeof(float), &shapes[i].a));
	}
}

static void create_events(struct gpu *gpu)
{
	ze_event_pool_desc_t pool = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
				     .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
				     .count = STAGE_COUNT};

	ZE(zeEventPoolCreate(gpu->context, &pool, 1, &gpu->device, &gpu->pool));
	for (uint32_t i = 0; i < STAGE_COUNT; i++) {
		ze_event_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
					.index = i,
					.signal = ZE_EVENT_SCOPE_FLAG_HOST,
					.wait = ZE_EVENT_SCOPE_FLAG_DEVICE};

		ZE(zeEventCreate(gpu->pool, &desc, &gpu->events[i]));
	}
}

static void create_lists(struct gpu *gpu)
{
	ze_command_queue_desc_t compute = {
		.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
		.ordinal = find_queue_group(gpu->device, true),
		.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
	};
	ze_command_queue_desc_t copy = compute;
	ze_command_list_desc_t recorded = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
					   .commandQueueGroupOrdinal = compute.ordinal};

	copy.ordinal = find_queue_group(gpu->device, false);
	ZE(zeCommandListCreateImmediate(gpu->context, gpu->device, &copy, &gpu->copy_list));
	ZE(zeCommandListCreateImmediate(gpu->context, gpu->device, &compute, &gpu->compute_list));
	ZE(zeCommandListCreate(gpu->context, gpu->device, &recorded, &gpu->recorded_list));
	ZE(zeCommandQueueCreate(gpu->context, gpu->device, &compute, &gpu->queue));
}

static void launch(struct gpu *gpu, ze_command_list_handle_t list, enum demo_kernel kernel,
		   ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits)
{
	ZE(zeCommandListAppendLaunchKernel(list, gpu->kernels[kernel], &shapes[kernel].groups, signal,
					   wait_count, waits));
}

static void record_step(struct gpu *gpu)
{
	launch(gpu, gpu->recorded_list, DEMO_RELAX, NULL, 1, &gpu->events[SCALED]);
	ZE(zeCommandListAppendBarrier(gpu->recorded_list, NULL, 0, NULL));
	launch(gpu, gpu->recorded_list, DEMO_DAMP, NULL, 0, NULL);
	ZE(zeCommandListClose(gpu->recorded_list));
}

static void start_work(struct gpu *gpu)
{
	static const float one = 1;
	ze_event_handle_t *events = gpu->events;
	ze_event_handle_t inputs[] = {events[UPLOADED], events[FILLED]};

	ZE(zeCommandListAppendMemoryCopy(gpu->copy_list, gpu->x, gpu->host, BYTES, events[UPLOADED], 0,
					 NULL));
	ZE(zeCommandListAppendMemoryFill(gpu->compute_list, gpu->y, &one, sizeof(one), BYTES, events[FILLED],
					 0, NULL));
	launch(gpu, gpu->compute_list, DEMO_SAXPY, events[COMBINED], 2, inputs);
	launch(gpu, gpu->compute_list, DEMO_SCALE, events[SCALED], 1, &events[COMBINED]);
}

/* Each stage is started on all devices before any is waited for, so that they work side by side. */
static void run(struct gpu *gpus, size_t count)
{
	struct gpu *end = gpus + count;

	for (struct gpu *gpu = gpus; gpu < end; gpu++)
		start_work(gpu);
	for (int replay = 0; replay < REPLAYS; replay++) {
		for (struct gpu *gpu = gpus; gpu < end; gpu++)
			ZE(zeCommandQueueExecuteCommandLists(gpu->queue, 1, &gpu->recorded_list, NULL));
		for (struct gpu *gpu = gpus; gpu < end; gpu++)
			ZE(zeCommandQueueSynchronize(gpu->queue, FOREVER));
	}
	for (struct gpu *gpu = gpus; gpu < end; gpu++)
		ZE(zeCommandListAppendMemoryCopy(gpu->copy_list, gpu->host, gpu->y, BYTES,
						 gpu->events[DOWNLOADED], 0, NULL));
	for (struct gpu *gpu = gpus; gpu < end; gpu++)
		ZE(zeEventHostSynchronize(gpu->events[DOWNLOADED], FOREVER));
}

static void close_gpu(struct gpu *gpu)
{
	ZE(zeCommandListDestroy(gpu->copy_list));
	ZE(zeCommandListDestroy(gpu->compute_list));
	ZE(zeCommandListDestroy(gpu->recorded_list));
	ZE(zeCommandQueueDestroy(gpu->queue));
	for (int i = 0; i < STAGE_COUNT; i++)
		ZE(zeEventDestroy(gpu->events[i]));
	ZE(zeEventPoolDestroy(gpu->pool));
	for (int i = 0; i < DEMO_KERNEL_COUNT; i++)
		ZE(zeKernelDestroy(gpu->kernels[i]));
	ZE(zeModuleDestroy(gpu->module));
	ZE(zeMemFree(gpu->context, gpu->host));
	ZE(zeMemFree(gpu->context, gpu->x));
	ZE(zeMemFree(gpu->context, gpu->y));
}

static bool is_gpu(ze_device_handle_t device)
{
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};

	ZE(zeDeviceGetProperties(device, &properties));
	return properties.type == ZE_DEVICE_TYPE_GPU;
}

/* Returns the number of GPUs that the driver has. */
static size_t run_on_driver(ze_driver_handle_t driver)
{
	ze_context_handle_t context;
	uint32_t device_count = 0;
	size_t count = 0;

	ZE(zeDeviceGet(driver, &device_count, NULL));
	ze_device_handle_t *devices = allocate(device_count, sizeof(*devices));
	struct gpu *gpus = allocate(device_count, sizeof(*gpus));

	ZE(zeDeviceGet(driver, &device_count, devices));
	ZE(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
	for (uint32_t i = 0; i < device_count; i++) {
		if (!is_gpu(devices[i]))
			continue;
		struct gpu *gpu = &gpus[count++];

		*gpu = (struct gpu){.context = context, .device = devices[i]};
		create_memory(gpu);
		create_kernels(gpu);
		create_events(gpu);
		create_lists(gpu);
		record_step(gpu);
	}
	run(gpus, count);
	for (size_t i = 0; i < count; i++)
		close_gpu(&gpus[i]);
	ZE(zeContextDestroy(context));
	free(gpus);
	free(devices);
	return count;
}

int main(int argc, char **argv)
{
	ze_driver_handle_t drivers[16];
	uint32_t driver_count = sizeof(drivers) / sizeof(drivers[0]);
	size_t gpu_count = 0;

	if (argc > 1) {
		fprintf(stderr, "usage: %s\nRuns a few kernels and copies on every Level Zero GPU.\n",
			argv[0]);
		return 2;
	}
	ze_result_t result = zeInit(ZE_INIT_FLAG_GPU_ONLY);

	if (result == ZE_RESULT_SUCCESS) {
		ZE(zeDriverGet(&driver_count, drivers));
		for (uint32_t i = 0; i < driver_count; i++)
			gpu_count += run_on_driver(drivers[i]);
	}
	if (gpu_count == 0) {
		fprintf(stderr,
			"xputrace-demo: no Level Zero GPU found (zeInit returned 0x%x). To run without one:\n"
			"  xputrace run --simulate -- %s\n",
			(unsigned)result, argv[0]);
		return EXIT_FAILURE;
	}
	printf("xputrace-demo: ran %d kernels on each of %zu %s\n", 2 + 2 * REPLAYS, gpu_count,
	       gpu_count == 1 ? "device" : "devices");
	return EXIT_SUCCESS;
}
