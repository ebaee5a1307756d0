/* What the program does to its events from the host. Each function here makes the program's call, and returns
 * what the program is to see. */
#pragma once

#include "collector/core/call.h"
#include "common/level_zero.h"

/* For zeEventHostSynchronize, and without a timeout for zeEventQueryStatus. These are the call's own
 * arguments. */
ze_result_t xt_event_wait(struct xt_call *call, ze_event_handle_t *handle, uint64_t *timeout);

/* For every query of timestamps. `handle` is the call's own argument. */
ze_result_t xt_event_query_timestamps(struct xt_call *call, ze_event_handle_t *handle);

ze_result_t xt_event_host_signal(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_host_reset(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_destroy(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_pool_destroy(struct xt_call *call, ze_event_pool_handle_t pool);
