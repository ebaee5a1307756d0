/* Keeps the polls for finished commands apart from calls that copy pageable memory.
 *
 * Intel's driver pins such memory for the copy, and a successful poll of any event lets go of what has been
 * copied. If that happens on another thread before the copying call has returned, the call or the device uses
 * freed memory. */
#pragma once

#include <stdbool.h>

/* Around such a call. The first waits for the polls in progress, none of which waits for the device. */
void xt_pageable_begin(void);
void xt_pageable_end(void);

/* Whether the harvester has been kept waiting for long, and only the caller's next copy would keep it longer.
 */
bool xt_pageable_should_yield(void);

/* Around the harvester's polls. The first waits for such calls to end, but not for those that outlast its
 * patience: they are waiting for the device, or for the harvester. */
void xt_polls_begin(bool may_wait);
void xt_polls_end(void);

/* Around those of a thread that reads its own commands. The first never waits: during such a call it returns
 * false, and the commands are left to the harvester. */
bool xt_own_polls_begin(void);
void xt_own_polls_end(void);
