/* What a merge adds to a job's traces: one clock for all hosts, and an arrow for each message. */
#pragma once

#include "tools/analysis/ranks/exchange.h"
#include "tools/analysis/read/plan.h"

/* The slices of no length that the arrows join. A call may start before its message leaves, and may have
 * several, so an arrow cannot end on the call itself. */
#define XT_MESSAGE_CATEGORY "mpi_message"

struct xt_messages {
	struct xt_exchange exchange; /* its times count from the plan's base */
	struct xt_table parties;     /* their numbers, by source and place in it */
	int64_t lift_ns;             /* added to all times, if a correction would take some before the base */
	int64_t start;               /* of the earliest trace, corrected */
};

/* Reads the traces of ranks. Returns 0, or a negative errno after saying why. Either way the caller frees. */
int xt_messages_read(struct xt_messages *messages, const struct xt_plan *plan);

/* NULL if the host's clock needs no correction. */
const struct xt_host_clock *xt_messages_clock(const struct xt_messages *messages, const char *host);

/* From a time since the plan's base on that clock, which may be NULL. */
static inline int64_t xt_messages_time(const struct xt_messages *messages, const struct xt_host_clock *clock,
				       int64_t time)
{
	return (clock && time >= 0 ? xt_clock_correct(clock, time) : time) + messages->lift_ns;
}

/* Gives the ends of the arrows of a source's process, counted from 0, if both ends are from `from` to `to`.
 * Their times are corrected, and their pid and tid are those in the source. */
void xt_messages_draw(const struct xt_messages *messages, const struct xt_source *source, size_t place,
		      int64_t from, int64_t to, void (*add)(void *context, struct xt_trace_event *end),
		      void *context);

void xt_messages_free(struct xt_messages *messages);
