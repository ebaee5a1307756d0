/* The slices on the devices' tracks. */
#pragma once

#include "writer/trace.h"

void xt_add_work(struct xt_trace *trace, const struct xt_work_record *record);
