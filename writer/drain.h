/* Empties the threads' buffers into the trace. */
#pragma once

#include "writer/trace.h"

/* Turns every record committed before this call into text, which may stay buffered. With `is_last`, polls
 * that are held back are written too. A window is written if either flag is set. Returns whether there was
 * any record. */
bool xt_drain(struct xt_trace *trace, bool is_awaited, bool is_last);
