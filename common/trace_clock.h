/* The clock that a trace's times are on. */
#pragma once

#include "common/settings.h"
#include "common/stamp.h"

/* A trace's base is a multiple of this, as in Kineto: a quarter of a year, within which a double holds every
 * nanosecond. */
#define XT_BASE_PERIOD (INT64_C(7889238) * XT_SECOND)

struct xt_trace_clock {
	enum xt_clock_kind kind;
	clockid_t system;           /* what it follows */
	int64_t offset;             /* from that clock's reading to its own */
	struct xt_stamp_pair first; /* on the system's clock */
};

clockid_t xt_system_clock(enum xt_clock_kind kind);

/* Real time follows the monotonic clock from one anchor, so that it never steps. Stamps must be set up. */
struct xt_trace_clock xt_trace_clock_start(enum xt_clock_kind kind);

/* How far a system clock is ahead of another just now. */
int64_t xt_clock_lead(clockid_t clock, clockid_t other);
