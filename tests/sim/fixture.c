#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

#include "tools/demo/kernels.h"

ze_driver_handle_t driver;
ze_device_handle_t devices[32], device;
uint32_t device_count = 32;
ze_context_handle_t context;
ze_module_handle_t module;
ze_kernel_handle_t kernel;

/* Read by ThreadSanitizer, which otherwise ends a forked child when the driver starts its thread there. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void)
{
	return "die_after_fork=0:atexit_sleep_ms=0";
}

ze_result_t initialise(const char *variables)
{
	static char copy[512];
	char *rest;

	setenv("ZE_ENABLE_ALT_DRIVERS", SIM_LIBRARY, 1);
	setenv("XPUTRACE_SIM_TRUTH", "truth", 1);
	setenv("XPUTRACE_SIM_STRICT", "1", 1);
	snprintf(copy, sizeof(copy), "%s", variables);
	for (char *variable = strtok_r(copy, " ", &rest); variable; variable = strtok_r(NULL, " ", &rest))
		putenv(variable);
	return zeInit(0);
}

void start(const char *variables)
{
	OK(initialise(variables));
	OK(zeDriverGet(&(uint32_t){1}, &driver));
	OK(zeDeviceGet(driver, &device_count, devices));
	context = make_context();
	use_device(0);
}

void use_device(uint32_t index)
{
	device = devices[index];
	OK(zeModuleCreate(context, device, &demo_module, &module, NULL));
	kernel = make_kernel("saxpy");
}

void *find_function(const char *name)
{
	void *function;

	OK(zeDriverGetExtensionFunctionAddress(driver, name, &function));
	return function;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

ze_device_properties_t properties_of(ze_device_handle_t handle)
{
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};

	OK(zeDeviceGetProperties(handle, &properties));
	return properties;
}

ze_context_handle_t make_context(void)
{
	ze_context_handle_t made;

	OK(zeContextCreate(driver, &(ze_context_desc_t){0}, &made));
	return made;
}

ze_kernel_handle_t make_kernel(const char *name)
{
	ze_kernel_handle_t made;

	OK(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = name}, &made));
	OK(zeKernelSetGroupSize(made, 64, 1, 1));
	return made;
}

ze_command_list_handle_t immediate_list(uint32_t ordinal, ze_command_queue_flags_t flags)
{
	ze_command_queue_desc_t desc = {.ordinal = ordinal, .flags = flags};
	ze_command_list_handle_t list;

	OK(zeCommandListCreateImmediate(context, device, &desc, &list));
	return list;
}

ze_command_list_handle_t regular_list(ze_command_list_flags_t flags, const void *chain)
{
	ze_command_list_desc_t desc = {.pNext = chain, .flags = flags};
	ze_command_list_handle_t list;

	OK(zeCommandListCreate(context, device, &desc, &list));
	return list;
}

ze_command_queue_handle_t make_queue(void)
{
	ze_command_queue_handle_t queue;

	OK(zeCommandQueueCreate(context, device, &(ze_command_queue_desc_t){0}, &queue));
	return queue;
}

ze_event_pool_handle_t make_pool(ze_event_pool_flags_t flags, const void *chain)
{
	ze_event_pool_desc_t desc = {.pNext = chain, .flags = flags, .count = 1};
	ze_event_pool_handle_t pool;

	OK(zeEventPoolCreate(context, &desc, 0, NULL, &pool));
	return pool;
}

ze_event_handle_t event_in(ze_event_pool_handle_t pool)
{
	ze_event_handle_t event;

	OK(zeEventCreate(pool, &(ze_event_desc_t){0}, &event));
	return event;
}

ze_event_handle_t make_event(ze_event_pool_flags_t flags)
{
	return event_in(make_pool(flags, NULL));
}

ze_event_handle_t counter_event(ze_event_counter_based_flags_t flags)
{
	ze_event_handle_t event;

	OK(NEWER(zeEventCounterBasedCreate)(context, device, &(ze_event_counter_based_desc_t){.flags = flags},
					    &event));
	return event;
}

ze_result_t try_launch(ze_command_list_handle_t list, uint32_t groups, ze_event_handle_t signal,
		       ze_event_handle_t wait)
{
	return zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){groups, 1, 1}, signal,
					       wait != NULL, &wait);
}

void finish(ze_command_list_handle_t list)
{
	OK(NEWER(zeCommandListHostSynchronize)(list, FOREVER));
}

void close_and_run(ze_command_list_handle_t list)
{
	ze_command_queue_handle_t queue = make_queue();

	OK(zeCommandListClose(list));
	OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
	OK(zeCommandQueueSynchronize(queue, FOREVER));
	OK(zeCommandQueueDestroy(queue));
}

double lasted_us(ze_event_handle_t event)
{
	ze_kernel_timestamp_result_t stamps;

	OK(zeEventHostSynchronize(event, FOREVER));
	OK(zeEventQueryKernelTimestamp(event, &stamps));
	return (uint32_t)(stamps.global.kernelEnd - stamps.global.kernelStart) * 1e6 /
	       (double)properties_of(device).timerResolution;
}

const struct truth *read_truth(size_t count)
{
	static struct truth lines[64];
	FILE *file = fopen("truth", "r");
	struct truth line;
	size_t found = 0;

	ck_assert_ptr_nonnull(file);
	while (fscanf(file,
		      " {\"pid\":%*d,\"card\":%u,\"tile\":%u,\"kind\":\"%7[a-z]\",\"code\":%u,\"amount\":"
		      "%" SCNu64 ",\"start_ns\":%" SCNu64 ",\"end_ns\":%" SCNu64 "}",
		      &line.card, &line.tile, line.kind, &line.code, &line.amount, &line.start_ns,
		      &line.end_ns) == 7) {
		if (found < sizeof(lines) / sizeof(lines[0]))
			lines[found] = line;
		found++;
	}
	fclose(file);
	ck_assert_uint_eq(found, count);
	return lines;
}

void expect_child_success(pid_t child)
{
	int status;

	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}
