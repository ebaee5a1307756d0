/* What the program does to its events from the host. Each function here makes the program's call, and returns
 * what the program is to see. */
#pragma once

#include "collector/call.h"

/* For zeEventHostSynchronize, with `prints` set, and zeEventQueryStatus. */
ze_result_t xt_event_wait(struct xt_call *call, ze_event_handle_t handle, bool prints);

/* For every query of timestamps. `handle` is the call's own argument. */
ze_result_t xt_event_query_timestamps(struct xt_call *call, ze_event_handle_t *handle);

ze_result_t xt_event_host_signal(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_host_reset(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_destroy(struct xt_call *call, ze_event_handle_t handle);

ze_result_t xt_event_pool_destroy(struct xt_call *call, ze_event_pool_handle_t pool);
