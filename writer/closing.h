/* The end of a trace: what became of the commands, in the file and on stderr. */
#pragma once

#include "writer/trace.h"

/* Ends the file with the summary, and says on stderr where it is and what it holds. `ending` is NULL, or says
 * how the program ended without closing its trace. */
void xt_trace_close(struct xt_trace *trace, const char *ending);

/* Takes the summary back, for a process that turned out to go on. */
void xt_trace_reopen(struct xt_trace *trace);
