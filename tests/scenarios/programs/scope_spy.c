/* Preloaded behind the tracer, this notes whether the event that each launch signals has the host's scope. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdio.h>

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t hCommandList, ze_kernel_handle_t hKernel,
					    const ze_group_count_t *pLaunchFuncArgs,
					    ze_event_handle_t hSignalEvent, uint32_t numWaitEvents,
					    ze_event_handle_t *phWaitEvents)
{
	void *loader = dlopen("libze_loader.so.1", RTLD_LAZY);
	__typeof__(zeEventGetSignalScope) *get_scope = dlsym(loader, "zeEventGetSignalScope");
	__typeof__(zeCommandListAppendLaunchKernel) *launch = dlsym(RTLD_NEXT, __func__);
	ze_event_scope_flags_t scope = 0;
	FILE *facts = fopen("facts", "a");

	if (hSignalEvent && get_scope(hSignalEvent, &scope))
		return ZE_RESULT_ERROR_UNKNOWN;
	fprintf(facts, "{\"fact\":\"scope\",\"groups\":%u,\"flags\":%u}\n", pLaunchFuncArgs->groupCountX,
		scope);
	fclose(facts);
	return launch(hCommandList, hKernel, pLaunchFuncArgs, hSignalEvent, numWaitEvents, phWaitEvents);
}
