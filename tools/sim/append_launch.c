/* Appends that launch kernels. */
#include "kernel.h"
#include "list.h"

/* Fills in everything but the group counts. */
static ze_result_t describe(const struct sim_list *list, ze_kernel_handle_t handle,
			    struct sim_command *command)
{
	SIM_TRY(sim_list_check_compute(list, "a kernel"));
	*command = (struct sim_command){.action = SIM_KERNEL};
	return sim_kernel_describe(handle, &list->object, &command->launch);
}

static ze_result_t launch(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
			  const ze_group_count_t *groups, bool indirect, struct sim_sync sync)
{
	SIM_GET(list, list, handle);
	struct sim_command command;

	if (!groups)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	SIM_TRY(describe(list, kernel, &command));
	if (indirect)
		command.launch.indirect_groups = groups;
	else
		command.launch.groups = *groups;
	return sim_list_append(list, &command, sync);
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
					    const ze_group_count_t *groups, ze_event_handle_t signal,
					    uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return launch(list, kernel, groups, false, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t list,
						       ze_kernel_handle_t kernel,
						       const ze_group_count_t *groups,
						       ze_event_handle_t signal, uint32_t wait_count,
						       ze_event_handle_t *waits)
{
	SIM_ENTER();
	return launch(list, kernel, groups, false, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t list,
							  ze_kernel_handle_t kernel,
							  const ze_group_count_t *groups, const void *chain,
							  ze_event_handle_t signal, uint32_t wait_count,
							  ze_event_handle_t *waits)
{
	SIM_ENTER();
	return launch(list, kernel, groups, false, SIM_SYNC(signal, wait_count, waits));
}

/* As on the real driver, the group size stays set on the kernel. */
ze_result_t zeCommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t list,
							 ze_kernel_handle_t kernel,
							 const ze_group_count_t groups,
							 const ze_group_size_t group_size, void **arguments,
							 const void *chain, ze_event_handle_t signal,
							 uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	SIM_TRY(sim_kernel_set_all(kernel, group_size, arguments));
	return launch(list, kernel, &groups, false, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t zeCommandListAppendLaunchKernelIndirect(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
						    const ze_group_count_t *groups, ze_event_handle_t signal,
						    uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	return launch(list, kernel, groups, true, SIM_SYNC(signal, wait_count, waits));
}

ze_result_t
zeCommandListAppendLaunchMultipleKernelsIndirect(ze_command_list_handle_t handle, uint32_t kernel_count,
						 ze_kernel_handle_t *kernels, const uint32_t *launch_count,
						 const ze_group_count_t *groups, ze_event_handle_t signal,
						 uint32_t wait_count, ze_event_handle_t *waits)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	__attribute__((cleanup(sim_commands_clear))) struct sim_commands launches = {0};
	const struct sim_commands *run = &launches;

	if (!launch_count || !groups)
		return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
	for (uint32_t i = 0; i < kernel_count; i++) {
		struct sim_command command;

		SIM_TRY(describe(list, kernels[i], &command));
		command.after_earlier = list->in_order;
		command.launch.indirect_groups = &groups[i];
		command.launch.indirect_count = launch_count;
		command.launch.position = i;
		sim_commands_add(&launches, &command);
	}
	return sim_list_append_span(list, &run, 1, SIM_SYNC(signal, wait_count, waits));
}
