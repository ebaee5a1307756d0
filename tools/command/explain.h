/* Says in words where a traced process stands, or stood when it died. */
#pragma once

#include <stdio.h>

#include "writer/region.h"

/* Lists its threads' calls and its unfinished commands. Returns false without memory. */
bool xt_explain(FILE *out, struct xt_region *region);
