/* What the tallies and the matching of ranks both know of communication. */
#pragma once

#include "common/trace_format.h"
#include "tools/analysis/base/values.h"

static inline bool xt_mpi_found_nothing(const struct xt_trace_event *call)
{
	return XT_IS(xt_as_text(XT_ARG(call, "result")), "MPI_NOT_READY");
}

static inline bool xt_mpi_is_init(struct xt_text name)
{
	return XT_IS(name, "MPI_Init") || XT_IS(name, "MPI_Init_thread") || XT_IS(name, "MPI_Session_init");
}

static inline bool xt_mpi_is_set_up(struct xt_text name)
{
	return xt_mpi_is_init(name) || XT_IS(name, "MPI_Finalize");
}

/* For how long a call, or a folded run of polls, kept its thread from other work. */
static inline int64_t xt_call_held_ns(const struct xt_trace_event *call)
{
	return xt_max(call->end - call->start - xt_as_count(XT_ARG(call, "away_ns"), 0), 0);
}

/* Whether a range is one of a collective library's, by its name. */
bool xt_range_is_collective(struct xt_text name);

/* Such a kernel spins until the other ranks arrive. "small_reduce" is none. */
bool xt_kernel_is_collective(struct xt_text name);
