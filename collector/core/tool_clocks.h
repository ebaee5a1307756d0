/* The clocks on which tools are told the time: their own, or the trace's, for which NULL stands. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct xputrace_clock;

/* NULL if the function does not advance. */
struct xputrace_clock *xt_tool_clock_register(uint64_t (*now)(void));

uint64_t xt_tool_clock_now(struct xputrace_clock *clock);

/* Each is false for a moment before the clock was registered, of which nothing is known. */
bool xt_tool_clock_from_stamp(struct xputrace_clock *clock, int64_t stamp, uint64_t *time);
bool xt_tool_clock_to_stamp(struct xputrace_clock *clock, uint64_t time, int64_t *stamp);
