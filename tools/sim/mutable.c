/* Mutable lists. A command's id is its position plus one, so it goes to whatever is appended next. */
#include <stdlib.h>

#include "event.h"
#include "kernel.h"
#include "list.h"

static ze_result_t get_next_id(ze_command_list_handle_t handle, const ze_mutable_command_id_exp_desc_t *desc,
			       uint64_t *id)
{
	SIM_GET(list, list, handle);
	if (!list->is_mutable || list->closed)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	list->next_mutations =
		desc->flags ?: SIM_ALL_MUTATIONS & ~ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION;
	*id = list->commands.count + 1;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetNextCommandIdExp(ze_command_list_handle_t list,
					     const ze_mutable_command_id_exp_desc_t *desc, uint64_t *id)
{
	SIM_ENTER();
	return get_next_id(list, desc, id);
}

ze_result_t zeCommandListGetNextCommandIdWithKernelsExp(ze_command_list_handle_t list,
							const ze_mutable_command_id_exp_desc_t *desc,
							uint32_t kernel_count, ze_kernel_handle_t *kernels,
							uint64_t *id)
{
	SIM_ENTER();
	for (uint32_t i = 0; i < kernel_count; i++) {
		SIM_GET(kernel, kernel, kernels[i]);
	}
	return get_next_id(list, desc, id);
}

ze_result_t zeCommandListIsMutableExp(ze_command_list_handle_t handle, ze_bool_t *is_mutable)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	*is_mutable = list->is_mutable;
	return ZE_RESULT_SUCCESS;
}

/* Finds the launch with this id, if it allows the mutation. The list must then be closed again. */
static ze_result_t begin_update(struct sim_list *list, uint64_t id, ze_mutable_command_exp_flags_t mutation,
				struct sim_command **command)
{
	if (id == 0 || id > list->commands.count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	*command = &list->commands.items[id - 1];
	if ((*command)->action != SIM_KERNEL)
		return sim_misuse("command id %llu went to an append that is no kernel launch",
				  (unsigned long long)id);
	if (!((*command)->mutations & mutation))
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	sim_list_check_idle(list);
	list->updated = true;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t update_argument(struct sim_list *list, const ze_mutable_kernel_argument_exp_desc_t *desc)
{
	struct sim_command *command;

	SIM_TRY(begin_update(list, desc->commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS, &command));
	return desc->argIndex < command->launch.argument_count ? ZE_RESULT_SUCCESS
							       : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t update_group_count(struct sim_list *list, const ze_mutable_group_count_exp_desc_t *desc)
{
	struct sim_command *command;

	SIM_TRY(begin_update(list, desc->commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT, &command));
	command->launch.groups = *desc->pGroupCount;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t update_group_size(struct sim_list *list, const ze_mutable_group_size_exp_desc_t *desc)
{
	ze_group_size_t size = {desc->groupSizeX, desc->groupSizeY, desc->groupSizeZ};
	struct sim_command *command;

	SIM_TRY(sim_kernel_check_group_size(size));
	SIM_TRY(begin_update(list, desc->commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE, &command));
	command->launch.group_size = size;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t update_global_offset(struct sim_list *list,
					const ze_mutable_global_offset_exp_desc_t *desc)
{
	struct sim_command *command;

	return begin_update(list, desc->commandId, ZE_MUTABLE_COMMAND_EXP_FLAG_GLOBAL_OFFSET, &command);
}

static ze_result_t apply_update(struct sim_list *list, const void *desc)
{
	switch (((const ze_base_desc_t *)desc)->stype) {
	case ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC:
		return update_argument(list, desc);
	case ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC:
		return update_group_count(list, desc);
	case ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC:
		return update_group_size(list, desc);
	case ZE_STRUCTURE_TYPE_MUTABLE_GLOBAL_OFFSET_EXP_DESC:
		return update_global_offset(list, desc);
	default:
		return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
	}
}

ze_result_t zeCommandListUpdateMutableCommandsExp(ze_command_list_handle_t handle,
						  const ze_mutable_commands_exp_desc_t *desc)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	for (const ze_base_desc_t *update = desc->pNext; update; update = update->pNext)
		SIM_TRY(apply_update(list, update));
	return ZE_RESULT_SUCCESS;
}

static bool are_alike(const struct sim_event *a, const struct sim_event *b)
{
	return a->has_stamps == b->has_stamps && a->counter_flags == b->counter_flags &&
	       a->signal_scope == b->signal_scope;
}

ze_result_t zeCommandListUpdateMutableCommandSignalEventExp(ze_command_list_handle_t list_handle, uint64_t id,
							    ze_event_handle_t event_handle)
{
	SIM_ENTER();
	SIM_GET(list, list, list_handle);
	SIM_GET(event, event, event_handle);
	struct sim_command *command;
	struct sim_event_ref signal;

	SIM_TRY(sim_list_refer_to_signal(list, event_handle, &signal));
	SIM_TRY(begin_update(list, id, ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT, &command));
	const struct sim_event *old = sim_ref_get(command->signal.event);

	if (!command->signal.event.object)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	if (old && !are_alike(old, event))
		return sim_misuse("event %p differs in type, scope or flags from the one it replaces",
				  (void *)event);
	command->signal = signal;
	sim_event_reserve(event);
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListUpdateMutableCommandWaitEventsExp(ze_command_list_handle_t handle, uint64_t id,
							   uint32_t count, ze_event_handle_t *events)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	struct sim_command *command;
	struct sim_event_ref *waits;

	SIM_TRY(begin_update(list, id, ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS, &command));
	if (count != command->wait_count)
		return ZE_RESULT_ERROR_INVALID_ARGUMENT;
	SIM_TRY(sim_list_refer_to_waits(list, events, count, &waits));
	free(command->waits);
	command->waits = waits;
	return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListUpdateMutableCommandKernelsExp(ze_command_list_handle_t handle, uint32_t count,
							uint64_t *ids, ze_kernel_handle_t *kernels)
{
	SIM_ENTER();
	SIM_GET(list, list, handle);
	for (uint32_t i = 0; i < count; i++) {
		struct sim_command *command;

		SIM_TRY(begin_update(list, ids[i], ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION, &command));
		SIM_TRY(sim_kernel_describe(kernels[i], &list->object, &command->launch));
	}
	return ZE_RESULT_SUCCESS;
}
