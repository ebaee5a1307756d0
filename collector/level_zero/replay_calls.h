/* The calls that run recordings. Each function here makes the program's call, and returns its result. */
#pragma once

#include "collector/core/call.h"
#include "common/level_zero.h"

/* `count` and `lists` are the call's own arguments, which may get the tracer's lists among them for the call.
 */
ze_result_t xt_replay_on_queue(struct xt_call *call, ze_command_queue_handle_t handle, uint32_t *count,
			       ze_command_list_handle_t **lists);

/* The immediate list is the call's first argument. */
ze_result_t xt_replay_on_list(struct xt_call *call, uint32_t *count, ze_command_list_handle_t **lists);

ze_result_t xt_replay_graph(struct xt_call *call, ze_executable_graph_handle_t graph);
