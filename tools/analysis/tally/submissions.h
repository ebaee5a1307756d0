/* Joins device work to the call that submitted it, and gives its time to that call's site, stack, operator
 * and ranges. The two reach the trace in either order, so recent ids are remembered. */
#pragma once

#include "tools/analysis/tally/inclusive.h"

enum { XT_NO_STREAM = -1 };

/* What is known of an id, as a call's correlation and as a command's id. */
struct xt_recent {
	int64_t id;
	int64_t command_end;
	struct xt_place_totals *call_site, *stack, *operator_totals;
	int64_t submitted;
	int64_t unplaced_ns; /* device work that came before its call */
	int32_t unplaced_count;
	uint32_t tid;
	int32_t chain_stream; /* with an end: see xt_tally_command_end */
	bool is_used, has_call, call_has_waits, is_in_range;
};

/* All zero is empty. */
struct xt_submissions {
	struct xt_recent *recent; /* a ring */
	int64_t size; /* a power of two; once it has stopped growing, later ids displace earlier ones */
	int64_t lowest, end; /* all ids so far lie between these */
	struct xt_inclusive inclusive;
	bool lacks_memory;
};

/* NULL if the id is not remembered. */
const struct xt_recent *xt_submissions_find(const struct xt_submissions *submissions, int64_t id);

/* Any place may be NULL. */
void xt_submissions_add_call(struct xt_submissions *submissions, int64_t correlation,
			     const struct xt_trace_event *call, struct xt_place_totals *call_site,
			     struct xt_place_totals *stack, struct xt_place_totals *operator_totals);

/* `correlation` is negative if unknown. Returns whether the call is known to have waited for events. */
bool xt_submissions_add_work(struct xt_submissions *submissions, int64_t correlation, int64_t submitted,
			     int64_t ns, bool is_in_range);

void xt_submissions_add_end(struct xt_submissions *submissions, int64_t command_id, int64_t end,
			    int32_t stream);

/* Also frees the memory, but leaves the ring as it was. */
void xt_submissions_finish(struct xt_submissions *submissions);

/* Each accepts NULL. */
static inline void xt_place_add_host_time(struct xt_place_totals *place, int64_t ns, int64_t count)
{
	if (place) {
		place->count = xt_sum(place->count, count);
		place->host_ns = xt_sum(place->host_ns, ns);
	}
}

static inline void xt_place_add_device_time(struct xt_place_totals *place, int64_t ns, int64_t count)
{
	if (place) {
		place->command_count += count;
		place->device_ns = xt_sum(place->device_ns, ns);
	}
}
