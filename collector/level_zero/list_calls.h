/* The calls that end a list's recording, a list or a context. Those that take the call make it. */
#pragma once

#include "collector/level_zero/objects/lists.h"

/* Before the program closes it. */
void xt_list_close(ze_command_list_handle_t handle);

ze_result_t xt_list_reset(struct xt_call *call, ze_command_list_handle_t handle);

ze_result_t xt_list_destroy(struct xt_call *call, ze_command_list_handle_t handle);

/* Before the program destroys a context: reads what ran in it, and destroys what the tracer made in it. */
void xt_context_close(ze_context_handle_t context);
