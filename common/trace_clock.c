#include "common/trace_clock.h"

clockid_t xt_system_clock(enum xt_clock_kind kind)
{
	static const clockid_t clocks[] = {
		[XT_CLOCK_REALTIME] = CLOCK_REALTIME,
		[XT_CLOCK_MONOTONIC] = CLOCK_MONOTONIC,
		[XT_CLOCK_MONOTONIC_RAW] = CLOCK_MONOTONIC_RAW,
		[XT_CLOCK_BOOTTIME] = CLOCK_BOOTTIME,
		[XT_CLOCK_TAI] = CLOCK_TAI,
	};

	return clocks[kind];
}

int64_t xt_clock_lead(clockid_t clock, clockid_t other)
{
	int64_t lead = 0, narrowest = INT64_MAX;

	for (int attempt = 0; attempt < 5 && clock != other; attempt++) {
		int64_t before = xt_clock_read(other);
		int64_t reading = xt_clock_read(clock);
		int64_t width = xt_clock_read(other) - before;

		if (width < narrowest) {
			narrowest = width;
			lead = reading - before - width / 2;
		}
	}
	return lead;
}

struct xt_trace_clock xt_trace_clock_start(enum xt_clock_kind kind)
{
	clockid_t system = kind == XT_CLOCK_REALTIME ? CLOCK_MONOTONIC : xt_system_clock(kind);

	return (struct xt_trace_clock){kind, system, xt_clock_lead(xt_system_clock(kind), system),
				       xt_stamp_pair(system)};
}
