#include "app.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>

#include "tools/demo/kernels.h"

enum { EXIT_USAGE = 64, EXIT_BROKEN = 70 };

struct device devices[MAX_DEVICES];
uint32_t device_count;
struct gpu gpu;
bool is_self_test;

static struct scenario *scenarios;
static char **arguments;
static char facts_path[4096];
static unsigned long first_gpu;

void scenario_add(struct scenario *scenario)
{
	scenario->next = scenarios;
	scenarios = scenario;
}

const char *argument(unsigned index)
{
	for (unsigned i = 0; arguments[i]; i++)
		if (i == index)
			return arguments[i];
	return "";
}

unsigned choice(unsigned index, const char *const *names, size_t count)
{
	for (unsigned i = 0; i < count; i++)
		if (!strcmp(argument(index), names[i]))
			return i;
	fprintf(stderr, "argument %u must be one of:", index + 1);
	for (unsigned i = 0; i < count; i++)
		fprintf(stderr, " %s", names[i]);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

void fail(const char *file, int line, const char *what, ze_result_t result)
{
	fprintf(stderr, "%s:%d: failed (0x%x): %s\n", file, line, (unsigned)result, what);
	_exit(EXIT_BROKEN);
}

void require_success(ze_result_t result, const char *file, int line, const char *call)
{
	if (result != ZE_RESULT_SUCCESS)
		fail(file, line, call, result);
}

/* One write for each line, so that threads and processes can share the file. */
void fact(const char *kind, const char *format, ...)
{
	char members[1024];
	va_list values;
	int fd = open(facts_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

	va_start(values, format);
	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misjudged in a file that is built twice */
	vsnprintf(members, sizeof members, format, values);
	va_end(values);
	REQUIRE(dprintf(fd, "{\"fact\":\"%s\",%s}\n", kind, members) > 0);
	close(fd);
}

bool loader_has(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}

void *extension_function(const char *name)
{
	void *function = NULL;

	require_success(zeDriverGetExtensionFunctionAddress(devices[0].driver, name, &function), __FILE__,
			__LINE__, name);
	return function;
}

void *newer_function(const char *name)
{
	return dlsym(RTLD_DEFAULT, name) ?: extension_function(name);
}

/* In the child of a fork only zeInitDrivers reaches Intel's driver, and the parent's dead handle comes first.
 */
static uint32_t find_drivers(ze_driver_handle_t *drivers, uint32_t count)
{
	ze_init_driver_type_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
					   .flags = ZE_INIT_DRIVER_TYPE_FLAG_GPU};

	if (!device_count || gpu.is_simulated) {
		ZE(zeInit(ZE_INIT_FLAG_GPU_ONLY));
		ZE(zeDriverGet(&count, drivers));
		return count;
	}
	ZE(NEWER(zeInitDrivers)(&count, drivers, &desc));
	drivers[0] = drivers[count - 1];
	return 1;
}

/* Counts as `xputrace devices` does, which leaves out other accelerators. */
static void put_first(unsigned long index)
{
	for (uint32_t i = 0; i < device_count; i++) {
		ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
		struct device device = devices[i];

		ZE(zeDeviceGetProperties(device.handle, &properties));
		if (properties.type == ZE_DEVICE_TYPE_GPU && index-- == 0) {
			devices[i] = devices[0];
			devices[0] = device;
			return;
		}
	}
	fail(__FILE__, __LINE__, "there is no such GPU", 0);
}

void find_devices(void)
{
	ze_driver_handle_t drivers[4];
	uint32_t driver_count = find_drivers(drivers, COUNT(drivers));

	device_count = 0;
	for (uint32_t i = 0; i < driver_count; i++) {
		ze_device_handle_t handles[MAX_DEVICES];
		uint32_t count = MAX_DEVICES - device_count;

		ZE(zeDeviceGet(drivers[i], &count, handles));
		for (uint32_t j = 0; j < count; j++)
			devices[device_count++] = (struct device){drivers[i], handles[j]};
	}
	if (is_self_test)
		put_first(first_gpu);
}

ze_kernel_handle_t kernel_create(const struct gpu *on, const char *name)
{
	ze_kernel_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name};
	ze_kernel_handle_t kernel;

	ZE(zeKernelCreate(on->module, &desc, &kernel));
	ZE(zeKernelSetGroupSize(kernel, GROUP_SIZE, 1, 1));
	ZE(zeKernelSetArgumentValue(kernel, 0, sizeof on->buffer, &on->buffer));
	ZE(zeKernelSetArgumentValue(kernel, 1, sizeof on->buffer, &on->buffer));
	ZE(zeKernelSetArgumentValue(kernel, 2, sizeof(float), &(float){2}));
	return kernel;
}

static uint32_t find_copy_ordinal(ze_device_handle_t device)
{
	ze_command_queue_group_properties_t groups[8] = {0};
	uint32_t count = COUNT(groups), ordinal = 0;

	ZE(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
	while (ordinal < count && groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
		ordinal++;
	return ordinal < count ? ordinal : 0;
}

struct gpu gpu_open(struct device device, ze_context_handle_t context)
{
	struct gpu on = {.driver = device.driver, .device = device.handle, .context = context};
	ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
	ze_device_mem_alloc_desc_t memory = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};

	if (!context)
		ZE(zeContextCreate(on.driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
				   &on.context));
	ZE(zeDeviceGetProperties(on.device, &properties));
	ZE(zeModuleCreate(on.context, on.device, &demo_module, &on.module, NULL));
	ZE(zeMemAllocDevice(on.context, &memory, BUFFER_BYTES, 64, on.device, (void **)&on.buffer));
	on.kernels[0] = kernel_create(&on, demo_kernel_names[DEMO_SCALE]);
	on.kernels[1] = kernel_create(&on, demo_kernel_names[DEMO_SAXPY]);
	on.copy_ordinal = find_copy_ordinal(on.device);
	on.is_simulated = strstr(properties.name, "(simulated)");
	return on;
}

void gpu_close(const struct gpu *on)
{
	for (size_t i = 0; i < COUNT(on->kernels); i++)
		ZE(zeKernelDestroy(on->kernels[i]));
	ZE(zeModuleDestroy(on->module));
	ZE(zeMemFree(on->context, on->buffer));
}

void *host_memory(size_t size)
{
	void *memory;

	ZE(zeMemAllocHost(gpu.context,
			  &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, size,
			  64, &memory));
	return memset(memory, 0, size);
}

ze_kernel_handle_t kernel_for(const struct gpu *on, uint32_t groups)
{
	return on->kernels[groups % 2];
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = scenarios;

	if (argc > 2 && !strcmp(argv[1], "--self-test")) {
		is_self_test = true;
		first_gpu = strtoul(argv[2], NULL, 10);
		argc -= 2;
		argv += 2;
	}
	while (scenario && (argc < 2 || strcmp(argv[1], scenario->name) != 0))
		scenario = scenario->next;
	if (!scenario) {
		fputs("usage: scenarios [--self-test INDEX] NAME [ARGUMENT...], where NAME is one of:\n",
		      stderr);
		for (scenario = scenarios; scenario; scenario = scenario->next)
			fprintf(stderr, "  %s\n", scenario->name);
		return EXIT_USAGE;
	}
	arguments = argv + 2;
	REQUIRE(getcwd(facts_path, sizeof facts_path - sizeof "/facts"));
	memcpy(strchr(facts_path, '\0'), "/facts", sizeof "/facts");
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (!scenario->is_bare) {
		find_devices();
		gpu = gpu_open(devices[0], NULL);
	}
	scenario->run();
	return EXIT_SUCCESS;
}
