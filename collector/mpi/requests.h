/* Operations from the call that starts them to the wait or test that finishes them. */
#pragma once

#include "collector/mpi/call.h"

/* After a call that has made a request, with its other facts known. */
void xt_mpi_request_add(struct xt_call *call);

/* Before a call that frees or cancels the request at this address. */
void xt_mpi_request_forget(const void *at);
void xt_mpi_request_cancel(const void *at);

/* Each makes the call, and lists what that has started or finished. The list lasts until the thread's next.
 */
uint32_t xt_mpi_requests_start(struct xt_call *call);
uint32_t xt_mpi_requests_finish(struct xt_call *call);
