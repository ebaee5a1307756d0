#include "tools/command/loader.h"

#include <dlfcn.h>
#include <errno.h>

#include "common/message.h"
#include "common/metrics/refusal.h"

#define LOADER_LIBRARY "libze_loader.so.1"

static void *loader;

bool xt_loader_open(void)
{
	loader = dlopen(LOADER_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
	if (loader)
		xt_refusals_watch();
	return loader;
}

void *xt_loader_look_up(const char *name)
{
	return dlsym(loader, name);
}

int xt_loader_list_devices(struct xt_devices *devices)
{
	__typeof__(zeInit) *init = xt_loader_open() ? xt_loader_look_up("zeInit") : NULL;

	if (!init) {
		xt_say("cannot use the Level Zero loader: %s", dlerror());
		return -ENODEV;
	}

	ze_result_t result = init(ZE_INIT_FLAG_GPU_ONLY);

	if (result != ZE_RESULT_SUCCESS) {
		xt_say("Level Zero found no usable GPU driver (zeInit returned %#x); check that one is "
		       "installed and that you may open /dev/dri/renderD*, or try --simulate",
		       result);
		return -ENODEV;
	}
	result = xt_devices_enumerate(devices, xt_loader_look_up, false);
	if (result != ZE_RESULT_SUCCESS) {
		xt_say("cannot list the devices: the Level Zero driver returned %#x", result);
		return -ENODEV;
	}
	return 0;
}
