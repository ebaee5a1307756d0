/* Stamps: the cheapest steady clock that this machine has. Records hold stamps, and the writer converts them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "common/inlining.h"

enum { XT_MICROSECOND = 1000, XT_MILLISECOND = 1000000, XT_SECOND = 1000000000 };

extern bool xt_stamps_are_cycles __attribute__((visibility("hidden")));

static inline int64_t xt_clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * XT_SECOND + now.tv_nsec;
}

static inline int64_t xt_stamp(void)
{
	return XT_USUALLY(xt_stamps_are_cycles) ? (int64_t)__builtin_ia32_rdtsc()
						: xt_clock_read(CLOCK_MONOTONIC_RAW);
}

/* Chooses the source. Call it before the first stamp. */
void xt_stamp_init(void);

/* A stamp and a system clock's reading of the same moment. */
struct xt_stamp_pair {
	int64_t stamp, ns;
};

struct xt_stamp_pair xt_stamp_pair(clockid_t clock);

/* The same for a clock that this function reads, in any unit. */
struct xt_stamp_pair xt_stamp_pair_with(int64_t (*read)(const void *clock), const void *clock);

/* The rate, measured from xt_stamp_init until `now`, a pair on CLOCK_MONOTONIC_RAW. */
double xt_stamps_per_ns(struct xt_stamp_pair now);
