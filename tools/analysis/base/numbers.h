/* Arithmetic on the times and counts of a trace, which may hold anything. */
#pragma once

#include <stdint.h>

/* Times and counts stay below this, so that two of them can be added. As a time it is the year 2116. */
#define XT_VALUE_LIMIT (INT64_C(1) << 62)

/* A sum of times or counts, which stops at the limit. */
static inline int64_t xt_sum(int64_t a, int64_t b)
{
	return a + b < XT_VALUE_LIMIT ? a + b : XT_VALUE_LIMIT - 1;
}

static inline int64_t xt_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t xt_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* For qsort. */
#define XT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
