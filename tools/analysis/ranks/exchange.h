/* The communication of a job: each process's MPI calls and the operations that they start and finish. Unlike
 * a tally it keeps every one, since a process's partners may be in any other file. */
#pragma once

#include "tools/analysis/base/origin.h"
#include "tools/analysis/base/table.h"
#include "tools/analysis/ranks/clocks.h"

enum xt_operation {
	XT_SEND,
	XT_RECEIVE,
	XT_PROBE,
	XT_PUT,
	XT_GET,
	XT_CANCELLED,
	XT_ALL_TO_ALL, /* this and the rest are collectives */
	XT_ONE_TO_ALL,
	XT_ALL_TO_ONE,
	XT_OTHER_COLLECTIVE,
	XT_OPERATIONS
};

/* An MPI function, which the key names. Its times are over all ranks. */
struct xt_function_waits {
	int64_t waiting_ns, unknown_ns;
	bool is_set_up;         /* it starts or ends MPI, so only its waiting is communication */
	bool may_skip_partners; /* its sizes differ from rank to rank, and may be zero */
};

/* A call that starts or finishes an operation. Times are its process's own. */
struct xt_mpi_call {
	int64_t start, end;
	int64_t spin_ns;    /* since the polls began that lead up to it */
	int64_t polled_ns;  /* of that, the time that they cover */
	int64_t others_ns;  /* of that, in polls with other functions */
	int64_t counted_ns; /* of them and the call, what a report selects */
	int64_t waiting_ns;
	struct xt_function_waits *function;
	uint32_t tid;
	uint32_t awaited; /* the party that came last, or the one that held that up */
	bool is_unknown;  /* not all that it may have waited for is in the traces */
};

#define XT_NO_CALL UINT32_MAX

/* One process's part in a message or a collective. What is not known is -1. */
struct xt_side {
	int64_t communicator, bytes, request;
	int64_t key; /* a message's tag, or a collective's sequence */
	union {
		const struct xt_side *partner; /* of a message or probe, or NULL */
		int64_t received_bytes;        /* of a collective */
	};
	uint32_t party, begun_in, ended_in; /* the last two are calls of that party */
	int32_t peer;                       /* or root */
	int32_t size;                       /* of a collective's communicator */
	enum xt_operation operation;
};

/* A process. */
struct xt_party {
	int rank;    /* in MPI_COMM_WORLD, or the launcher's */
	int64_t pid; /* as its origin has it */
	uint32_t event_pid;
	size_t host;
	int64_t offset_ns; /* from its own times to its host's */
	bool is_whole;     /* no call is left out before its trace ends */
	bool has_ended;    /* normally */
	struct xt_mpi_call *calls;
	struct xt_side *sides; /* in the order of the calls that began them */
	size_t call_count, call_capacity, side_count, side_capacity;
};

/* All zero is empty. */
struct xt_exchange {
	struct xt_party *parties;
	size_t count, capacity;
	int world_size; /* the largest that a trace names */
	struct xt_table functions;
	struct xt_table hosts; /* of their numbers, by name */

	/* Of the last party, until it ends: */
	struct xt_table spins, early_entries; /* by thread */
	struct xt_side *completions;
	size_t completion_count, completion_capacity;
	bool is_open;

	/* Once it is matched (match.h): */
	struct xt_host_clock *clocks; /* for each host */
	struct xt_side **collectives; /* those of one follow each other */
	size_t collective_count;
	size_t message_count, unmatched_count; /* sends with a partner; sends and receives without */
	size_t contradiction_count;
	int repeated_rank; /* which several processes have, so that nothing is matched; or -1 */
};

/* Begins the next party, and ends the last. */
void xt_exchange_begin(struct xt_exchange *exchange, const struct xt_origin *origin, int64_t offset_ns);

/* Takes each of that process's events. Returns the call if the event is one that is kept, else NULL. */
struct xt_mpi_call *xt_exchange_add(struct xt_exchange *exchange, const struct xt_trace_event *event);

/* Ends the last party, if that is still open. */
void xt_exchange_end(struct xt_exchange *exchange);

void xt_party_free(struct xt_party *party);
void xt_exchange_free(struct xt_exchange *exchange);

static inline bool xt_side_is_collective(const struct xt_side *side)
{
	return side->operation >= XT_ALL_TO_ALL;
}

/* A time of the party's on its host's clock. */
static inline int64_t xt_host_time(const struct xt_party *party, int64_t time)
{
	return xt_max(xt_sum(time, party->offset_ns), 0);
}

/* The same on the clock that all share, once the exchange is matched. */
static inline int64_t xt_job_time(const struct xt_exchange *exchange, const struct xt_party *party,
				  int64_t time)
{
	return xt_clock_correct(&exchange->clocks[party->host], xt_host_time(party, time));
}
