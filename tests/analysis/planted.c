/* For each finding, `workloads FINDING planted|fixed|near`: a program with that problem, the same with the
 * problem fixed, and one that only looks as if it had it. A launch of N groups lasts N microseconds.
 *
 * What must have no finding keeps its queues full, so that a busy machine does not give it gaps. */
#include <fcntl.h>

#include "include/xputrace.h"
#include "tests/scenarios/programs/route.h"
#include "tools/demo/kernels.h"

enum variant { PLANTED, FIXED, NEAR };
enum { MS = 1000, LONG_KERNEL = 200 * MS };

static enum variant variant(void)
{
	static const char *const names[] = {"planted", "fixed", "near"};

	return choice(0, names, COUNT(names));
}

static void run_kernel(const struct gpu *on, uint32_t groups)
{
	struct route route = route_open(on, ROUTE_IN_ORDER);

	launch(&route, groups, NULL, NULL);
	route_wait(&route);
}

/* route_wait looks its function up each time, which would be most of a short loop's time. */
static void wait_for(const struct route *route)
{
	static __typeof__(&zeCommandListHostSynchronize) synchronize;

	synchronize = synchronize ?: NEWER(zeCommandListHostSynchronize);
	ZE(synchronize(route->list, FOREVER));
}

static void upload(const struct route *route, const void *source, size_t size, ze_event_handle_t signal,
		   ze_event_handle_t wait)
{
	ZE(zeCommandListAppendMemoryCopy(route->list, gpu.buffer, source, size, signal, wait != NULL,
					 wait ? &wait : NULL));
}

static void build(const ze_module_desc_t *description)
{
	ze_module_handle_t module;

	ZE(zeModuleCreate(gpu.context, gpu.device, description, &module, NULL));
	ZE(zeModuleDestroy(module));
}

/* The test turns the driver's cache off to plant it, and on to fix it. The near miss builds behind a kernel.
 */
SCENARIO(compilation)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_module_desc_t other = demo_module;
	char flags[32];

	snprintf(flags, sizeof flags, "-DUNIQUE=%d", getpid());
	other.pBuildFlags = flags;
	launch(&route, variant() == NEAR ? 5 * LONG_KERNEL : LONG_KERNEL, NULL, NULL);
	if (variant() == NEAR)
		build(&other);
	wait_for(&route);
}

SCENARIO(repeated_compilation)
{
	for (int i = (int[]){300, 0, 3}[variant()]; i > 0; i--)
		build(&demo_module);
	run_kernel(&gpu, LONG_KERNEL);
}

/* Each step loads its input. The fixed one does so while the device works on the last, and the near miss is
 * quick. */
SCENARIO(host_bound)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (int step = 0; step < 6; step++) {
		xputrace_range_push("step");
		xputrace_range_push("load");
		usleep(variant() == NEAR ? 200 : 20 * MS);
		xputrace_range_pop();
		launch(&route, 50 * MS, NULL, NULL);
		if (variant() != FIXED)
			wait_for(&route);
		xputrace_range_pop();
	}
	wait_for(&route);
}

SCENARIO(paused)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, 100 * MS, NULL, NULL);
	wait_for(&route);
	xputrace_pause();
	usleep(100 * MS);
	xputrace_resume();
	launch(&route, 100 * MS, NULL, NULL);
	wait_for(&route);
}

/* As with a range to capture: the host's work is a third of what is recorded, and 4% of the run. */
SCENARIO(mostly_paused)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (int i = 0; i < 2; i++) {
		launch(&route, 20 * MS, NULL, NULL);
		wait_for(&route);
		usleep(20 * MS);
		launch(&route, 20 * MS, NULL, NULL);
		wait_for(&route);
		xputrace_pause();
		usleep(i ? 100 * MS : 1000 * MS);
		if (!i)
			xputrace_resume();
	}
}

/* The fixed one does its work while the device runs. */
SCENARIO(host_setup)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&route, variant() == FIXED ? 600 * MS : 50 * MS, NULL, NULL);
	if (variant() != FIXED)
		wait_for(&route);
	usleep(variant() == NEAR ? 100 * MS : 600 * MS);
	wait_for(&route);
	route_close(&route);
}

/* The near miss allocates in its loop too, but while the device works. */
SCENARIO(repeated_allocation)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);
	ze_device_mem_alloc_desc_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
	void *buffers[512];
	size_t count = variant() == PLANTED ? COUNT(buffers) : 8;

	for (int step = 0; step < 20; step++) {
		for (size_t i = 0; i < count && (variant() != FIXED || step == 0); i++)
			ZE(zeMemAllocDevice(gpu.context, &memory, 4 << 20, 64, gpu.device, &buffers[i]));
		launch(&route, variant() == PLANTED ? MS : 10 * MS, NULL, NULL);
		if (variant() != PLANTED)
			continue;
		wait_for(&route);
		for (size_t i = 0; i < count; i++)
			ZE(zeMemFree(gpu.context, buffers[i]));
	}
	wait_for(&route);
}

/* The near miss waits after every launch too, but its kernels are long. */
SCENARIO(wait_after_launch)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	for (int i = (int[]){10000, 200, 4}[variant()]; i > 0; i--) {
		launch(&route, (uint32_t[]){10, MS, 75 * MS}[variant()], NULL, NULL);
		if (variant() != FIXED)
			wait_for(&route);
	}
	wait_for(&route);
}

/* The near miss has short kernels too, but they are queued up behind a long one. */
SCENARIO(launch_bound)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	if (variant() != PLANTED)
		launch(&route, LONG_KERNEL, NULL, NULL);
	for (int i = (int[]){40000, 0, 200}[variant()]; i > 0; i--)
		launch(&route, 1, NULL, NULL);
	wait_for(&route);
}

/* The near miss makes its small copies while a kernel runs. */
SCENARIO(small_copies)
{
	enum { PIECES = 20000, PIECE = 128 };
	struct route compute = route_open(&gpu, ROUTE_IN_ORDER), copy = route_open(&gpu, ROUTE_COPY);
	char *source = host_memory(PIECES * PIECE);

	if (variant() == NEAR)
		launch(&compute, LONG_KERNEL, NULL, NULL);
	for (int i = (int[]){PIECES, 1, 100}[variant()]; i > 0; i--) {
		upload(&copy, source, variant() == FIXED ? PIECES * PIECE : PIECE, NULL, NULL);
		if (variant() != NEAR)
			wait_for(&copy);
	}
	wait_for(&copy);
	launch(&compute, variant() == FIXED ? LONG_KERNEL : 10 * MS, NULL, NULL);
	wait_for(&compute);
}

/* The near miss copies little from pageable memory. */
SCENARIO(unpinned_copies)
{
	struct route compute = route_open(&gpu, ROUTE_IN_ORDER), copy = route_open(&gpu, ROUTE_COPY);
	static char pageable[BUFFER_BYTES];
	void *source = variant() == FIXED ? host_memory(BUFFER_BYTES) : pageable;

	for (int i = variant() == NEAR ? 1 : 30; i > 0; i--) {
		upload(&copy, source, variant() == NEAR ? 1 << 20 : BUFFER_BYTES, NULL, NULL);
		wait_for(&copy);
	}
	launch(&compute, variant() == PLANTED ? 20 * MS : LONG_KERNEL, NULL, NULL);
	wait_for(&compute);
}

/* Each kernel needs its piece of data. Only the planted one makes each copy wait for the kernel before it.
 * The near miss has one copy in and one kernel, so there is nothing to overlap. */
SCENARIO(serial_copies)
{
	struct route compute = route_open(&gpu, ROUTE_IN_ORDER), copy = route_open(&gpu, ROUTE_COPY);
	char *source = host_memory(BUFFER_BYTES);
	ze_event_handle_t computed = NULL;

	for (int piece = variant() == NEAR ? 1 : 8; piece > 0; piece--) {
		ze_event_handle_t copied = plain_event();

		for (int i = 4; i > 0; i--)
			upload(&copy, source, BUFFER_BYTES, i == 1 ? copied : NULL, i == 4 ? computed : NULL);
		computed = variant() == PLANTED ? plain_event() : NULL;
		launch(&compute, 30 * MS, computed, copied);
	}
	wait_for(&compute);
}

/* register_spills VARIANT FILE: runs the kernel "heavy" of a native module. In the near miss that is brief.
 */
SCENARIO(register_spills)
{
	static uint8_t code[4 << 20];
	ssize_t size = read(open(argument(1), O_RDONLY), code, sizeof code);
	ze_module_desc_t description = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
					.format = ZE_MODULE_FORMAT_NATIVE,
					.inputSize = (size_t)size,
					.pInputModule = code};
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	REQUIRE(size > 0);
	ZE(zeModuleCreate(gpu.context, gpu.device, &description, &gpu.module, NULL));
	gpu.kernels[1] = kernel_create(&gpu, "heavy");
	launch(&route, LONG_KERNEL + (variant() != NEAR), NULL, NULL);
	launch(&route, MS + 1, NULL, NULL);
	wait_for(&route);
}

/* The near miss sees the second device, but does not set it up. */
SCENARIO(unused_devices)
{
	struct gpu second = variant() == NEAR ? gpu : gpu_open(devices[1], NULL);
	struct route first_route = route_open(&gpu, ROUTE_IN_ORDER);

	launch(&first_route, LONG_KERNEL, NULL, NULL);
	if (variant() == FIXED)
		run_kernel(&second, LONG_KERNEL);
	wait_for(&first_route);
}

/* rank DEVICE MILLISECONDS: says when it is ready, and works once its input ends. */
BARE_SCENARIO(rank)
{
	find_devices();
	gpu = gpu_open(devices[strtoul(argument(0), NULL, 10)], NULL);
	puts("ready");
	REQUIRE(getchar() == EOF);
	run_kernel(&gpu, MS * (uint32_t)strtoul(argument(1), NULL, 10));
}
