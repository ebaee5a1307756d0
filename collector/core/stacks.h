/* Takes the stack of a call. The calling thread only unwinds, and stores each distinct stack once; the writer
 * finds the names. */
#pragma once

#include "collector/core/unwind.h"
#include "writer/record.h"

/* Whether this function launches, copies, fills, waits or allocates. */
bool xt_stack_is_wanted(enum xt_function_id function);

/* Loads the unwinder and libelf, on one of the program's threads. */
void xt_stacks_start(void);

/* The calling thread's xt_stack, or 0 if there is no room for a new one. */
xt_ref xt_stack_take(struct xt_known_frames *known);
