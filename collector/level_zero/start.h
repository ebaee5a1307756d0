/* Connects Level Zero to the core. */
#pragma once

/* Before each function's first call, once the loader is there. */
void xt_level_zero_start(void);
