/* The clock that a trace's times are on. */
#pragma once

#include "common/settings.h"
#include "common/stamp.h"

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
