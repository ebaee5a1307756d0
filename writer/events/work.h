/* The slices on the devices' tracks. */
#pragma once

#include "writer/trace.h"

/* Returns as xt_add_record does. */
bool xt_add_work(struct xt_trace *trace, const struct xt_work_record *record);
