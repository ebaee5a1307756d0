/* Who waited for whom: what a report says of a job's communication. */
#pragma once

#include "tools/analysis/ranks/exchange.h"
#include "tools/analysis/ranks/occupation.h"

/* Of one party. What is neither waiting nor unknown of its total is transfer. */
struct xt_party_waits {
	int64_t total_ns, waiting_ns, unknown_ns;
	int64_t caused_ns; /* the others' waiting for it, added up */
	int64_t from;      /* where the selected time begins */
	struct xt_occupations occupations;
	const void *process; /* the caller's */

	/* What it spends most time in beyond the other ranks' mean, if `excess_ns` is not 0: */
	struct xt_occupation late_in;
	int64_t excess_ns;
};

/* All zero to begin with. */
struct xt_waits {
	struct xt_exchange exchange;
	struct xt_party_waits *parties; /* as the exchange's */
	size_t capacity;
	struct xt_observer observer;
	struct xt_mpi_call *latest_call;
	bool is_observing;

	bool has_unequal_library; /* the ranks' oneCCL collectives differ, and are not matched */
};

/* Takes each event of each of our traces as it was recorded, with the header first. */
void xt_waits_add(struct xt_waits *waits, const struct xt_trace_event *event);

/* Takes the same event again if it is selected, with the times that the selection gives it. */
void xt_waits_select(struct xt_waits *waits, const struct xt_trace_event *event);

/* `process` is NULL to leave it out. `from` is where the selected time begins, in its own times. */
void xt_waits_end_process(struct xt_waits *waits, const void *process, int64_t from);

/* After the last process. */
void xt_waits_finish(struct xt_waits *waits);

void xt_waits_free(struct xt_waits *waits);
