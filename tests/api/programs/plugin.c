/* A library that allocates from a function of its own, which -DINNER names. */
#include <level_zero/ze_api.h>

#ifndef INNER
#define INNER inner
#endif

static __attribute__((noinline)) void INNER(ze_context_handle_t context)
{
	ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
	void *memory = NULL;

	zeMemAllocHost(context, &desc, 64, 64, &memory);
	zeMemFree(context, memory);
}

void plugin_entry(ze_context_handle_t context)
{
	INNER(context);
}
