/* A program that does not link the loader, but opens it as SYCL does: unlinked symbols|tables|global. */
#include <dlfcn.h>
#include <level_zero/ze_ddi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/demo/kernels.h"

static void *scope;
static ze_dditable_t tables;

static void require(int failure, const char *what)
{
	if (!failure)
		return;
	fprintf(stderr, "%s failed: 0x%x\n", what, failure);
	exit(EXIT_FAILURE);
}

#define SYMBOL(name) ((__typeof__(&(name)))dlsym(scope, #name))
#define CALL(table, name, ...)                                                                               \
	require((tables.table.pfn##name ?: SYMBOL(ze##table##name))(__VA_ARGS__), #table #name)
#define GET(table) require(SYMBOL(zeGet##table##ProcAddrTable)(version, &tables.table), #table)

static void get_tables(void)
{
	ze_api_version_t version = ZE_API_VERSION_1_4;

	/* Loader 1.20 takes no version but its own. */
	while (version < ZE_API_VERSION_CURRENT && SYMBOL(zeGetDriverProcAddrTable)(version, &tables.Driver))
		version++;
	GET(Driver);
	GET(Device);
	GET(Context);
	GET(Module);
	GET(Kernel);
	GET(CommandList);
}

static void launch_kernels(void)
{
	ze_driver_handle_t driver;
	ze_device_handle_t device;
	ze_context_handle_t context;
	ze_module_handle_t module;
	ze_kernel_handle_t kernel;
	ze_command_list_handle_t list;
	ze_command_queue_desc_t synchronous = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
					       .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};

	CALL(Driver, Get, &(uint32_t){1}, &driver);
	CALL(Device, Get, driver, &(uint32_t){1}, &device);
	CALL(Context, Create, driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
	     &context);
	CALL(Module, Create, context, device, &demo_module, &module, NULL);
	CALL(Kernel, Create, module,
	     &(ze_kernel_desc_t){.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "scale"}, &kernel);
	CALL(Kernel, SetGroupSize, kernel, 64, 1, 1);
	CALL(CommandList, CreateImmediate, context, device, &synchronous, &list);
	for (uint32_t i = 1; i <= 10; i++)
		CALL(CommandList, AppendLaunchKernel, list, kernel, &(ze_group_count_t){2 * i, 1, 1}, NULL, 0,
		     NULL);
	CALL(CommandList, Destroy, list);
}

/* What a lookup finds, and what dlerror then says, must be as without a tracer. */
static void probe(void)
{
	static const char *const names[] = {
		"zeInit",  "zeInitDrivers", "zeGraphCreateExt", "zeAbsent", "zexCounterBasedEventCreate2",
		"zesInit", "malloc"};

	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		int is_found = dlsym(scope, names[i]) != NULL;

		printf("%s: found %d, error %d\n", names[i], is_found, dlerror() != NULL);
	}
}

int main(int argc, char **argv)
{
	require(argc != 2, "reading the arguments");
	probe();

	int is_global = !strcmp(argv[1], "global");
	void *loader = dlopen("libze_loader.so.1", RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));

	require(!loader, "dlopen");
	probe();
	scope = is_global ? RTLD_DEFAULT : loader;
	probe();
	require(SYMBOL(zeInit)(ZE_INIT_FLAG_GPU_ONLY), "zeInit");
	if (!strcmp(argv[1], "tables"))
		get_tables();
	launch_kernels();
	return dlclose(loader);
}
