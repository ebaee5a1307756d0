#include "collector/level_zero/replay/mutable.h"

#include "collector/level_zero/objects/kernels.h"
#include "collector/level_zero/timing/stand_ins.h"
#include "common/grow.h"

void xt_mutable_on_next_id(ze_command_list_handle_t handle, const ze_mutable_command_id_exp_desc_t *desc,
			   uint64_t id)
{
	struct xt_list *list = xt_list_find(handle);

	if (!list || list->is_immediate)
		return;
	list->next_is_mutable = true;
	list->next_may_change_signal = !desc->flags || desc->flags & ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT;
	list->next_id = id;
}

void xt_mutable_on_append(struct xt_list *list, const struct xt_step *step)
{
	struct xt_recording *recording = list->recording;

	if (!list->next_is_mutable || !step->is_command || step->work.kind != XT_WORK_KERNEL)
		return;
	list->next_is_mutable = false;
	if (XT_GROW(recording->mutables, recording->mutable_capacity, recording->mutable_count + 1))
		recording->mutables[recording->mutable_count++] =
			(struct xt_mutable){list->next_id, recording->count - 1};
	else
		recording->steps[recording->count - 1].loss = XT_LOST_OUT_OF_MEMORY;
}

static int compare_id(const void *id, const void *mutable)
{
	uint64_t wanted = *(const uint64_t *)id, found = ((const struct xt_mutable *)mutable)->id;

	return (wanted > found) - (wanted < found);
}

static struct xt_step *find_step(ze_command_list_handle_t handle, uint64_t id)
{
	const struct xt_list *list = xt_list_find(handle);
	const struct xt_recording *recording = list ? list->recording : NULL;

	if (!recording || !recording->mutable_count)
		return NULL;

	const struct xt_mutable *found =
		bsearch(&id, recording->mutables, recording->mutable_count, sizeof *found, compare_id);

	return found ? &recording->steps[found->step] : NULL;
}

void xt_mutable_update(ze_command_list_handle_t list, const ze_mutable_commands_exp_desc_t *desc)
{
	for (const ze_base_desc_t *link = desc->pNext; link; link = link->pNext) {
		const ze_mutable_group_count_exp_desc_t *count = (const void *)link;
		const ze_mutable_group_size_exp_desc_t *size = (const void *)link;
		struct xt_step *step;

		if (link->stype == ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC &&
		    (step = find_step(list, count->commandId)))
			xt_launch_set_grid(&step->work.launch, count->pGroupCount);
		if (link->stype == ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC &&
		    (step = find_step(list, size->commandId)))
			xt_launch_set_block(
				&step->work.launch,
				(ze_group_size_t){size->groupSizeX, size->groupSizeY, size->groupSizeZ});
	}
}

void xt_mutable_set_kernel(ze_command_list_handle_t list, uint64_t id, ze_kernel_handle_t kernel)
{
	struct xt_step *step = find_step(list, id);
	struct xt_launch launch;

	if (!step)
		return;
	xt_kernel_describe(kernel, &launch);
	memcpy(launch.grid, step->work.launch.grid, sizeof launch.grid);
	step->work.launch = launch;
}

void xt_mutable_set_signal(ze_command_list_handle_t list, uint64_t id, ze_event_handle_t event)
{
	struct xt_step *step = find_step(list, id);
	struct xt_event *known = xt_event_find(event);

	xt_stand_ins_end(event);
	if (!step)
		return;

	struct xt_recording *recording = xt_list_find(list)->recording;

	step->signal = event;
	if (known)
		known->appended_to = recording->serial;
	if (!step->loss && (!step->borrows || step->probe.copied))
		step->loss = XT_LOST_MUTABLE_EVENT;
	recording->revision++;
}

void xt_mutable_set_waits(ze_command_list_handle_t list, uint64_t id, uint32_t count,
			  const ze_event_handle_t *events)
{
	struct xt_step *step = find_step(list, id);

	for (uint32_t i = 0; events && i < count; i++)
		xt_stand_ins_end(events[i]);
	for (uint32_t i = 0; step && i < count && i < step->wait_count; i++)
		step->waits[i] = events ? events[i] : NULL;
}
