/* What device commands are called in the trace. */
#pragma once

#include "writer/trace.h"

/* The text lasts as long as the trace. */
struct xt_text xt_work_name(struct xt_trace *trace, const struct xt_work *work);

/* Such as "HtoD". */
struct xt_text xt_transfer_direction(const struct xt_transfer *transfer);
