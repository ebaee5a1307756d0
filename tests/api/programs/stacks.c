/* Calls from known places. */
#include <dlfcn.h>

#include "route.h"

/* Keeps a call from becoming a jump, which leaves no frame. */
#define KEEP_FRAME() __asm__ volatile("")

static __attribute__((noinline)) void nest(const struct route *route, int depth)
{
	if (depth)
		nest(route, depth - 1);
	else
		launch(route, 12, NULL, NULL);
	KEEP_FRAME();
}

__attribute__((noinline)) void upload(const struct route *route)
{
	ZE(zeCommandListAppendMemoryCopy(route->list, gpu.buffer, host_memory(1 << 20), 1 << 20, NULL, 0,
					 NULL));
}

SCENARIO(stacks)
{
	struct route route = route_open(&gpu, ROUTE_IN_ORDER);

	upload(&route);
	for (int i = 0; i < 3; i++)
		nest(&route, i);
	nest(&route, 300);
	route_wait(&route);
}

/* Each argument is a library, which is loaded, allocates, and is unloaded at once. With "OLD=NEW", the file
 * is replaced before it allocates. */
SCENARIO(plugins)
{
	for (unsigned i = 0; *argument(i); i++) {
		char *path = strdup(argument(i)), *replacement = strchr(path, '=');

		if (replacement)
			*replacement++ = '\0';

		void *plugin = dlopen(path, RTLD_NOW);

		REQUIRE(plugin);
		if (replacement && !access(replacement, F_OK) && getenv("XPUTRACE_STACKS") &&
		    dlsym(RTLD_DEFAULT, "xputrace_flush"))
			REQUIRE(!rename(replacement, path));

		void (*enter)(ze_context_handle_t) = dlsym(plugin, "plugin_entry");

		enter(gpu.context);
		dlclose(plugin);
		free(path);
	}
}
