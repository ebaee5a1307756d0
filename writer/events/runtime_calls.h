/* The calls of the runtime under SYCL, as slices around the Level Zero calls that they make. */
#pragma once

#include "writer/trace.h"

void xt_add_runtime_call(struct xt_trace *trace, struct xt_thread_slot *thread,
			 const struct xt_record *record);
