/* With XPUTRACE_KEEP, records are not written as they come. The latest are kept as they are in a window,
 * which is in the region and so outlives a crash, and are written at the end or on request. */
#pragma once

#include "writer/trace.h"

static inline bool xt_window_is_on(const struct xt_region *region)
{
	return region->window.most_ns || region->window.most_bytes;
}

/* Copies whole records of this thread's, and lets go of the oldest ones. The copy counts once the second
 * planned store of the trace is made. */
void xt_window_add(struct xt_trace *trace, const struct xt_thread_slot *thread, const char *records,
		   size_t size);

/* Writes what is kept, and empties the window. */
void xt_window_write(struct xt_trace *trace);
