/* State that a forked child must not inherit: it has none of the parent's threads, locks or device handles.
 */
#pragma once

#include <string.h>

/* Marks a static variable whose initial state is all zero. No two share a cache line, since different threads
 * write them. */
#define XT_PROCESS_STATE __attribute__((section("xt_process_state"), aligned(64)))

/* Zeroes every marked variable. What they pointed to is left behind, as another thread may have been changing
 * it. */
static inline void xt_process_state_reset(void)
{
	extern char xt_state_start[] __asm__("__start_xt_process_state");
	extern char xt_state_end[] __asm__("__stop_xt_process_state");

	memset(xt_state_start, 0, (size_t)(xt_state_end - xt_state_start));
}
