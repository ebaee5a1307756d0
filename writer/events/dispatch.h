/* Turns one record of any type into events. */
#pragma once

#include "writer/trace.h"

void xt_add_record(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record);
