/* Keeps a recording in step with the changes that the program makes to a mutable list. All of these follow a
 * call that has succeeded. */
#pragma once

#include "collector/level_zero/replay/recording.h"

void xt_mutable_on_next_id(ze_command_list_handle_t handle, const ze_mutable_command_id_exp_desc_t *desc,
			   uint64_t id);

/* For the step that has just been added to the list's recording. */
void xt_mutable_on_append(struct xt_list *list, const struct xt_step *step);

void xt_mutable_update(ze_command_list_handle_t list, const ze_mutable_commands_exp_desc_t *desc);

void xt_mutable_set_kernel(ze_command_list_handle_t list, uint64_t id, ze_kernel_handle_t kernel);

void xt_mutable_set_signal(ze_command_list_handle_t list, uint64_t id, ze_event_handle_t event);

void xt_mutable_set_waits(ze_command_list_handle_t list, uint64_t id, uint32_t count,
			  const ze_event_handle_t *events);
