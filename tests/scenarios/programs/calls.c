/* Host calls: their arguments, their failures and their times. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#include "event.h"
#include "route.h"

/* The first address that cannot be read, behind a page that can. */
static char *edge_of_memory(void)
{
	long page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(memory != MAP_FAILED && !mprotect(memory + page, page, PROT_NONE));
	return memory + page;
}

SCENARIO(arguments)
{
	ze_relaxed_allocation_limits_exp_desc_t relaxed = {
		.stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
		.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
	ze_base_desc_t unknown = {.stype = (ze_structure_type_t)0x7ffe1234, .pNext = NULL};
	ze_device_mem_alloc_desc_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
					     .pNext = &relaxed};
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
	struct route route = route_open(&gpu, ROUTE_OFFLOADING);
	ze_event_handle_t waits[] = {plain_event(), plain_event()};
	struct event signal = event_create(&gpu, EVENT_TIMESTAMP), swapped = event_create(&gpu, EVENT_PLAIN);
	ze_group_count_t groups = {2, 3, 4};
	ze_context_handle_t context;
	void *allocation;

	ZE(zeMemAllocDevice(gpu.context, &memory, 12345, 128, gpu.device, &allocation));
	ZE(zeContextCreate(gpu.driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC, &unknown, 0},
			   &context));
	ZE(zeDeviceGetProperties(gpu.device, &properties));
	ZE(zeEventHostSignal(waits[0]));
	ZE(zeEventHostSignal(waits[1]));
	ZE(zeCommandListAppendLaunchKernel(route.list, gpu.kernels[0], &groups, swapped.handle, 2, waits));
	groups.groupCountX = 99; /* the trace must have copied it */
	ZE(zeEventHostSynchronize(swapped.handle, FOREVER));
	fact("handles",
	     "\"list\":\"%p\",\"kernel\":\"%p\",\"waits\":[\"%p\",\"%p\"],\"signal\":\"%p\",\"pool\":\"%p\","
	     "\"allocation\":\"%p\",\"model\":\"%s\"",
	     (void *)route.list, (void *)gpu.kernels[0], (void *)waits[0], (void *)waits[1],
	     (void *)swapped.handle, (void *)signal.pool, allocation, properties.name);
}

/* Pointers that the driver does not follow in these calls, so a tracer must not either. */
SCENARIO(odd_pointers)
{
	char *wild = edge_of_memory();
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_kernel_desc_t absent = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
				   .pKernelName = memcpy(wild - sizeof "absent", "absent", sizeof "absent")};
	ze_command_queue_desc_t no_such_engine = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .index = 99};
	ze_device_handle_t *last = (ze_device_handle_t *)edge_of_memory() - device_count;
	ze_kernel_handle_t kernel = (ze_kernel_handle_t)wild;
	ze_command_list_handle_t list = (ze_command_list_handle_t)wild;
	uint32_t count = 0;
	void *function = wild;

	printf("0x%x\n", zeKernelCreate(gpu.module, &absent, &kernel));
	printf("0x%x\n", zeCommandListCreateImmediate(gpu.context, gpu.device, &no_such_engine, &list));
	printf("0x%x\n", zeDriverGetExtensionFunctionAddress(gpu.driver, "zeNoSuchFunction", &function));
	ZE(zeDeviceGet(gpu.driver, &count, NULL));
	count = 0;
	ZE(zeDeviceGet(gpu.driver, &count, (ze_device_handle_t *)wild));
	count = 1000; /* the driver corrects it */
	ZE(zeDeviceGet(gpu.driver, &count, last));
	ZE(zeCommandListAppendLaunchKernel(route.list, gpu.kernels[0], &(ze_group_count_t){4, 1, 1}, NULL, 0,
					   (ze_event_handle_t *)wild));
	printf("0x%x\n", zeCommandListAppendLaunchKernel(route.list, gpu.kernels[0],
							 &(ze_group_count_t){6, 1, 1}, NULL, 3, NULL));
	ZE(zeKernelSetArgumentValue(gpu.kernels[0], 0, sizeof(void *), NULL));
	route_wait(&route);
	if (!gpu.is_simulated)
		return;
	/* Intel's driver would crash on these, where the simulator refuses them. */
	printf("0x%x\n", zeCommandListAppendLaunchKernel(route.list, gpu.kernels[0], NULL, NULL, 0, NULL));
	printf("0x%x\n", zeModuleCreate(gpu.context, gpu.device, &(ze_module_desc_t){.inputSize = 8},
					(ze_module_handle_t *)wild, NULL));
}

/* A wait list longer than any record should be. */
SCENARIO(long_wait_list)
{
	static ze_event_handle_t waits[20000];
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	waits[0] = plain_event();
	launch(&route, 10, waits[0], NULL);
	for (size_t i = 1; i < COUNT(waits); i++)
		waits[i] = waits[0];
	ZE(zeCommandListAppendLaunchKernel(route.list, gpu.kernels[0], &(ze_group_count_t){12, 1, 1}, NULL,
					   COUNT(waits), waits));
	route_wait(&route);
}

/* Prints errno after calls of each sort, the very first included. */
BARE_SCENARIO(errno_kept)
{
#define SHOW(statement) (errno = EDOM, (statement), printf("%d after %s\n", errno, #statement))
	SHOW(zeInit(ZE_INIT_FLAG_GPU_ONLY));
	find_devices();
	gpu = gpu_open(devices[0], NULL);

	struct route route;
	ze_event_handle_t event = plain_event();

	SHOW(route = route_open(&gpu, ROUTE_IN_ORDER));
	SHOW(launch(&route, 10, event, NULL));
	SHOW(zeEventHostSynchronize(event, FOREVER));
	SHOW(zeEventHostReset(event));
	SHOW(route_close(&route));
	SHOW(dlsym(RTLD_DEFAULT, "zeMemFree"));
	errno = EDOM;
	for (int i = 0; i < 50000; i++) /* enough to fill a buffer */
		ZE(zeKernelSetGroupSize(gpu.kernels[0], GROUP_SIZE, 1, 1));
	printf("%d\n", errno);
#undef SHOW
}

/* polls COUNT: that many in vain of one event, then 5 of another, then 3 that succeed. */
SCENARIO(polls)
{
	ze_event_handle_t first = plain_event(), second = plain_event();
	struct rusage usage;

	for (long i = strtol(argument(0), NULL, 10); i > 0; i--)
		REQUIRE(zeEventQueryStatus(first) == ZE_RESULT_NOT_READY);
	for (int i = 0; i < 5; i++)
		REQUIRE(zeEventQueryStatus(second) == ZE_RESULT_NOT_READY);
	ZE(zeEventHostSignal(second));
	for (int i = 0; i < 3; i++)
		ZE(zeEventQueryStatus(second));
	burst(&gpu, 1);
	for (int i = 0; i < 7; i++) /* the exit has to end this run */
		REQUIRE(zeEventHostSynchronize(first, 0) == ZE_RESULT_NOT_READY);
	getrusage(RUSAGE_SELF, &usage);
	fact("memory", "\"kib\":%ld", usage.ru_maxrss);
}

/* polls_in_turn ROUNDS [killed]: a kernel, and then polls in vain of 20 events with one function and of one
 * with another. */
SCENARIO(polls_in_turn)
{
	ze_event_handle_t events[20];

	for (size_t i = 0; i < COUNT(events); i++)
		events[i] = plain_event();
	burst(&gpu, 1);
	for (long round = strtol(argument(0), NULL, 10); round > 0; round--) {
		for (size_t i = 0; i < COUNT(events); i++)
			REQUIRE(zeEventQueryStatus(events[i]) == ZE_RESULT_NOT_READY);
		REQUIRE(zeEventHostSynchronize(events[0], 0) == ZE_RESULT_NOT_READY);
	}
	if (*argument(1))
		raise(SIGKILL);
}

static void report_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	fact("clock", "\"ns\":%lld", now.tv_sec * 1000000000LL + now.tv_nsec);
}

/* clock ID: reads that clock around a kernel. */
SCENARIO(clock)
{
	clockid_t clock = (clockid_t)strtol(argument(0), NULL, 10);
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	report_clock(clock);
	launch(&route, 100, NULL, NULL);
	route_wait(&route);
	report_clock(clock);
}

/* Frees through the first definition of zeMemFree, and then through the loader's own. */
SCENARIO(frees)
{
	void *loader = dlopen("libze_loader.so.1", RTLD_LAZY);

	ZE(zeMemFree(gpu.context, host_memory(64)));
	ZE(((__typeof__(&zeMemFree))dlsym(loader, "zeMemFree"))(gpu.context, host_memory(64)));
	burst(&gpu, 1);
}
