/* Turns an MPI call's parameters into what is recorded of it. */
#pragma once

#include "collector/mpi/call.h"

/* Before the call: what can be told without asking MPI. Subscribers, the log and `status` see this much. */
void xt_mpi_describe(struct xt_mpi_call *call);

/* Makes the call, whose `args` are such a description, and completes that. */
uintptr_t xt_mpi_carry_out(struct xt_call *call);

/* Before a call that MPI or another tool makes inside a traced one, and that is not traced itself. */
void xt_mpi_note_inner(const struct xt_mpi_call *call);
