/* Setting metrics and sensors up takes milliseconds inside one of the program's calls. That time gets a slice
 * of the tracer's, beside the call's. */
#pragma once

#include "collector/core/call.h"
#include "collector/core/modes.h"
#include "collector/core/settings.h"
#include "common/level_zero.h"

/* For what is about to be set up after it: the call ends here. `capacity` is from before it was forwarded.
 * Returns the start for xt_call_add_overhead. */
static inline int64_t xt_set_up_follows(struct xt_call *call, uintptr_t result, uint64_t capacity)
{
	if (!(call->mode & XT_MODE_UNRECORDED))
		xt_call_record(call, call->function, result, capacity);
	call->mode |= XT_MODE_UNRECORDED;
	return xt_stamp();
}

/* After a module or a kernel has been created. Sampling then resolves its names and reads the binary. */
#define XT_SET_UP_SAMPLING(call, statement)                                                                  \
	({                                                                                                   \
		int64_t began =                                                                              \
			xt_settings.sample.count ? xt_set_up_follows(call, ZE_RESULT_SUCCESS, 0) : 0;        \
		(statement);                                                                                 \
		if (began)                                                                                   \
			xt_call_add_overhead(call, XT_SET_UP_METRICS, began);                                \
	})
