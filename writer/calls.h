/* The slices on a program's threads. */
#pragma once

#include "writer/trace.h"

/* An unsuccessful poll is held back in the thread's fold, for as long as identical ones follow. */
void xt_add_call(struct xt_trace *trace, struct xt_thread_slot *thread, const struct xt_record *record);

void xt_add_overhead(struct xt_trace *trace, struct xt_thread_slot *thread,
		     const struct xt_overhead_record *record);

/* For a process that has died: writes the call that the thread was in, if any, as lasting until `end`. */
void xt_add_open_call(struct xt_trace *trace, struct xt_thread_slot *thread, int64_t end);

/* Writes the polls that are held back, if any. */
void xt_end_fold(struct xt_trace *trace, struct xt_thread_slot *thread);
