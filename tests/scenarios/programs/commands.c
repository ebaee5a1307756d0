/* Every kind of device command, and what its slice says about it. */
#include <pthread.h>

#include "event.h"
#include "module.h"
#include "route.h"
#include "tools/demo/kernels.h"

static void launch_every_way(struct route *route)
{
	bool by_extension = *argument(0) == 'e';
	uint32_t base = 20 * (route->kind + 1);
	ze_kernel_handle_t kernel = kernel_for(&gpu, base);
	ze_group_count_t *indirect = host_memory(sizeof *indirect);
	void *values[] = {&gpu.buffer, &gpu.buffer, &(float){2}};

#define CALL(name) (by_extension ? EXTENSION(name) : NEWER(name))
	*indirect = (ze_group_count_t){base + 8, 1, 1};
	ZE(CALL(zeCommandListAppendLaunchKernel)(route->list, kernel, &(ze_group_count_t){base, 1, 1}, NULL,
						 0, NULL));
	ZE(CALL(zeCommandListAppendLaunchKernelWithParameters)(
		route->list, kernel, &(ze_group_count_t){base + 2, 1, 1}, NULL, NULL, 0, NULL));
	ZE(CALL(zeCommandListAppendLaunchKernelWithArguments)(
		route->list, kernel, (ze_group_count_t){base + 4, 1, 1}, (ze_group_size_t){GROUP_SIZE, 1, 1},
		values, NULL, NULL, 0, NULL));
	/* The stub GPU reads no group counts from memory, and takes a cooperative kernel's on one kind of
	 * list. */
	if (gpu.is_simulated) {
		ZE(CALL(zeCommandListAppendLaunchCooperativeKernel)(
			route->list, kernel, &(ze_group_count_t){base + 6, 1, 1}, NULL, 0, NULL));
		ZE(CALL(zeCommandListAppendLaunchKernelIndirect)(route->list, kernel, indirect, NULL, 0,
								 NULL));
	}
#undef CALL
	route_run(route);
}

/* launch_variants loader|extension [ROUTE] */
SCENARIO(launch_variants)
{
	for_each_route(argument(1), launch_every_way);
}

SCENARIO(cooperative)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	ZE(zeCommandListAppendLaunchCooperativeKernel(route.list, gpu.kernels[0],
						      &(ze_group_count_t){2, 1, 1}, NULL, 0, NULL));
	route_wait(&route);
}

SCENARIO(multiple_indirect)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_group_count_t *groups = host_memory(2 * sizeof *groups);
	uint32_t *count = host_memory(sizeof *count);

	*count = 2;
	groups[0] = (ze_group_count_t){100, 1, 1};
	groups[1] = (ze_group_count_t){201, 1, 1};
	ZE(zeCommandListAppendLaunchMultipleKernelsIndirect(route.list, 2, gpu.kernels, count, groups, NULL,
							    0, NULL));
	route_wait(&route);
}

/* A kernel changes shape between launches, and its handle is soon another kernel's. */
SCENARIO(shapes)
{
	struct route route = route_open(&gpu, ROUTE_QUEUE_IN_ORDER);
	ze_kernel_handle_t kernel = kernel_create(&gpu, demo_kernel_names[DEMO_DAMP]);
	ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
	void *values[] = {&gpu.buffer, &gpu.buffer, &(float){2}};

	ZE(zeKernelGetProperties(kernel, &properties));
	fact("kernel", "\"simd\":%u,\"slm_bytes\":%u,\"private_bytes\":%u,\"spill_bytes\":%u",
	     properties.maxSubgroupSize, properties.localMemSize, properties.privateMemSize,
	     properties.spillMemSize);
	ZE(zeCommandListAppendLaunchKernel(route.list, kernel, &(ze_group_count_t){2, 3, 5}, NULL, 0, NULL));
	ZE(zeKernelSetGroupSize(kernel, 8, 16, 2));
	REQUIRE(zeKernelSetGroupSize(kernel, 4096, 4096, 1) != ZE_RESULT_SUCCESS);
	ZE(zeCommandListAppendLaunchKernel(route.list, kernel, &(ze_group_count_t){7, 1, 1}, NULL, 0, NULL));
	ZE(NEWER(zeCommandListAppendLaunchKernelWithArguments)(
		route.list, kernel, (ze_group_count_t){4, 2, 1}, (ze_group_size_t){32, 2, 1}, values, NULL,
		NULL, 0, NULL));
	ZE(zeCommandListAppendLaunchKernel(route.list, kernel, &(ze_group_count_t){9, 1, 1}, NULL, 0, NULL));
	route_run(&route);
	route_clear(&route);
	ZE(zeKernelDestroy(kernel));
	kernel = kernel_create(&gpu, demo_kernel_names[DEMO_RELAX]);
	ZE(zeCommandListAppendLaunchKernel(route.list, kernel, &(ze_group_count_t){11, 1, 1}, NULL, 0, NULL));
	route_run(&route);
	ZE(zeKernelDestroy(kernel));
}

/* Launches a kernel of that name from a thread of that name. */
SCENARIO(named)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	char thread_name[16];

	snprintf(thread_name, sizeof thread_name, "%s", argument(0));
	REQUIRE(!pthread_setname_np(pthread_self(), thread_name));
	ZE(zeCommandListAppendLaunchKernel(route.list, bare_kernel(argument(0)), &(ze_group_count_t){5, 1, 1},
					   NULL, 0, NULL));
	route_wait(&route);
}

static void print_from_kernel(struct route *route)
{
	enum event_kind kind = choice(0, event_kind_names, EVENT_KINDS);

	if (event_kind_is_counter(kind) && !route->traits->is_in_order)
		return;

	ze_kernel_handle_t kernel = talking_kernel();
	struct event event = event_create(&gpu, kind);

	for (int by_event = 0; by_event < 2; by_event++) {
		ZE(zeCommandListAppendLaunchKernel(route->list, kernel,
						   &(ze_group_count_t){1 + route->kind, 1, 1},
						   by_event ? event.handle : NULL, 0, NULL));
		route_submit(route);
		usleep(15000); /* time for a tracer to print it early */
		printf("%s: before the wait\n", route->traits->name);
		if (by_event) {
			ZE(zeEventHostSynchronize(event.handle, FOREVER));
			puts("after the wait for the event");
		}
		route_wait(route);
		puts("after the wait for the list");
		route_clear(route);
	}
}

/* kernel_printf EVENT [ROUTE] */
SCENARIO(kernel_printf)
{
	for_each_route(argument(1), print_from_kernel);
}

/* transfers ROUTE: each kind of copy, fill and barrier. Their sizes tell them apart. */
SCENARIO(transfers)
{
	enum { MIB = 1 << 20 };
	enum route_kind kind = 0;

	while (kind < ROUTE_KINDS - 1 && strcmp(argument(0), route_traits[kind].name) != 0)
		kind++;

	struct route route = route_open(&gpu, kind);
	char *pinned = host_memory(MIB), *other = host_memory(MIB), *shared;
	static char pageable[MIB];
	ze_copy_region_t region = {.width = 256, .height = 8, .depth = 1};

	ZE(zeMemAllocShared(gpu.context,
			    &(ze_device_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC},
			    &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, MIB,
			    64, gpu.device, (void **)&shared));
	memcpy(pinned, "confidential", sizeof "confidential");
	ZE(zeCommandListAppendMemoryFill(route.list, gpu.buffer, "secret!", 1, 1 << 16, NULL, 0, NULL));
	barrier(&route);
	ZE(zeCommandListAppendMemoryCopy(route.list, gpu.buffer, pinned, MIB, NULL, 0, NULL));
	barrier(&route);
	ZE(zeCommandListAppendMemoryCopy(route.list, gpu.buffer + MIB, gpu.buffer, MIB / 2, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryRangesBarrier(route.list, 1, &(size_t){MIB},
						  (const void *[]){gpu.buffer + MIB}, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopy(route.list, other, gpu.buffer + MIB, MIB / 4, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopy(route.list, pageable, gpu.buffer + MIB, MIB / 8, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopy(route.list, shared, gpu.buffer + MIB, 1 << 15, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopyFromContext(route.list, gpu.buffer + 2 * MIB, gpu.context, gpu.buffer,
						    1 << 14, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopyRegion(route.list, gpu.buffer + 3 * MIB, &region, 512, 4096,
					       gpu.buffer, &region, 512, 4096, NULL, 0, NULL));
	ZE(EXTENSION(zexCommandListAppendMemoryCopyWithParameters)(route.list, gpu.buffer + 4 * MIB,
								   gpu.buffer, 1 << 13, NULL, 0, NULL, NULL));
	ZE(EXTENSION(zexCommandListAppendMemoryFillWithParameters)(route.list, gpu.buffer + 5 * MIB, "x", 1,
								   1 << 12, NULL, NULL, 0, NULL));
	route_run(&route);
	printf("%.12s %.12s\n", other, pageable);
}

/* On Max GPUs the driver makes these uploads on the CPU, so they need not wait for the work before them. */
SCENARIO(upload_past_gated_work)
{
	struct route route = route_open(&gpu, ROUTE_OUT_OF_ORDER);
	ze_event_handle_t gate = plain_event(), uploaded = plain_event();
	static char data[128];

	launch(&route, 10, plain_event(), gate);
	ZE(zeCommandListAppendMemoryCopy(route.list, gpu.buffer + 4096, data, 64, NULL, 0, NULL));
	ZE(zeCommandListAppendMemoryCopy(route.list, gpu.buffer + 8192, data, 128, uploaded, 0, NULL));
	ZE(zeEventHostSynchronize(uploaded, FOREVER));
	ZE(zeEventHostSignal(gate));
	route_wait(&route);
}

/* The driver takes these, but runs none of them. */
SCENARIO(nothing_to_run)
{
	struct route immediate = route_open(&gpu, ROUTE_OUT_OF_ORDER),
		     recorded = route_open(&gpu, ROUTE_QUEUE_OUT_OF_ORDER);

	ZE(zeCommandListAppendMemoryCopy(immediate.list, gpu.buffer, gpu.buffer + 4096, 0, NULL, 0, NULL));
	route_wait(&immediate);
	launch(&recorded, 10, NULL, NULL);
	ZE(zeCommandListClose(recorded.list));
	recorded.is_closed = true;
	launch(&recorded, 11, NULL, NULL);
	route_run(&recorded);
	for (int i = 0; i < 20; i++)
		launch(&recorded, 11, NULL, NULL);
	route_run(&recorded);
}
