/* For the paths that every call takes. The driver empties the processor's caches of code between two of them,
 * so each jump to another function costs more than the instructions that it saves. */
#pragma once

/* Takes in all the functions that it calls, also from other files where the library is linked as a whole. */
#define XT_ONE_PIECE __attribute__((flatten))

/* These stay out of those. The second is also compiled for size, and so is the way to it. */
#define XT_APART __attribute__((noinline))
#define XT_RARE __attribute__((noinline, cold))

/* These keep the usual path in one run of code. */
#define XT_SELDOM(condition) __builtin_expect(!!(condition), 0)
#define XT_USUALLY(condition) __builtin_expect(!!(condition), 1)
