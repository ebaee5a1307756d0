/* Finishes the trace of a process that ended without doing so. */
#pragma once

#include "writer/region.h"

/* Explains on stderr where the process stood, writes its last records and closes its file. `ending` says how
 * it ended, as in "was killed by SIGSEGV". */
void xt_recover(struct xt_region *region, const char *ending);
