/* Puts the hosts' clocks on one, from what is known to have happened in order. It knows nothing of MPI.
 *
 * A meeting is some departures and some arrivals, of which every departure came before every arrival. A
 * message has one of each, and a barrier has both for every rank. Each host's clock gets an offset and a
 * rate. Where that is not enough, as when a clock was adjusted during the run, it also steps forward. */
#pragma once

#include "tools/analysis/ranks/clock_line.h"

/* One departure or arrival, on its host's own clock. */
struct xt_sighting {
	int64_t time;
	uint32_t meeting; /* they are numbered from 0, and those of one follow each other */
	uint32_t host : 30;
	uint32_t is_arrival : 1;
	uint32_t is_prompt : 1; /* probably at the same moment as the meeting's other prompt ones */
};

/* A corrected arrival is at least this long after its meeting's departures. */
enum { XT_LEAST_LATENCY_NS = 2 };

/* Replaces `clocks`, whose steps the caller frees. Times are from 0 to below XT_VALUE_LIMIT. A clock that
 * gives no sign of being wrong is left alone. Returns how many arrivals were ignored, since meetings
 * contradict each other. */
size_t xt_clocks_fit(struct xt_host_clock *clocks, size_t host_count, const struct xt_sighting *sightings,
		     size_t count);

/* Never falls as `time` rises. It lies within XT_VALUE_LIMIT either way. */
int64_t xt_clock_correct(const struct xt_host_clock *clock, int64_t time);
