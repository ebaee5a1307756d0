/* Turns one record of any type into events. */
#pragma once

#include "writer/trace.h"

/* Returns whether the region may have changed in more than its text, so that a second writer must not add the
 * record again. */
bool xt_add_record(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record);
