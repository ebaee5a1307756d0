/* How long each MPI call waited, and for whom. */
#pragma once

#include "tools/analysis/ranks/exchange.h"

/* Sets each call's `waiting_ns`, `awaited` and `is_unknown`, once the exchange is matched. */
void xt_find_delays(struct xt_exchange *exchange);
