/* Communicators, windows and files: their members, and an id on which all of those agree without a message.
 */
#pragma once

#include "collector/mpi/call.h"

/* Once MPI is initialised. Returns the world, or NULL without memory. */
const struct xt_mpi_communicator *xt_mpi_communicators_start(void);

/* NULL for one that was made in a way that the tracer did not see. */
const struct xt_mpi_communicator *xt_mpi_communicator_find(xt_mpi_handle handle);

/* Counts a collective that is about to start, and returns how many came before it. */
int64_t xt_mpi_count_collective(const struct xt_mpi_communicator *communicator);

/* The id of what the collective with these facts makes, where that has the same members. */
int64_t xt_mpi_derive_id(const struct xt_mpi_facts *collective);

/* After a call that has made one. Returns its id, or XT_MPI_NONE. */
int64_t xt_mpi_communicator_add(const struct xt_mpi_call *call);

/* Makes the call that frees it. */
uint32_t xt_mpi_communicator_free(struct xt_call *call, xt_mpi_handle handle);

void xt_mpi_communicator_forget(xt_mpi_handle handle);

/* XT_MPI_NONE for a NULL group, and for a rank that is no member's or belongs to another job. */
int32_t xt_mpi_world_rank(const struct xt_mpi_group *group, int rank);
