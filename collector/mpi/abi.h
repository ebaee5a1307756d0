/* The two binary interfaces of MPI: MPICH's, which Intel MPI, Cray MPICH and MVAPICH share, and Open MPI's.
 */
#pragma once

#include "common/api.h"

/* An int in MPICH, and a pointer in Open MPI. A file is a pointer in both. */
typedef uintptr_t xt_mpi_handle;

/* Room for a status of either. */
struct xt_mpi_status {
	uint64_t words[3];
};

struct xt_mpi_message {
	int source, tag;
	int64_t bytes;
	bool is_cancelled;
};

/* In both, the wildcards and the ranks that stand for no process are negative. */
struct xt_mpi_abi {
	bool is_open_mpi;
	uint8_t handle_size, status_size;
	int any_source, root, cartesian, graph;
	uintptr_t in_place, no_status;
	xt_mpi_handle world, self, no_communicator, no_request, no_reduction;

	/* The tracer's own calls, which are all local to the process. */
	int (*type_size)(xt_mpi_handle type, int64_t *size);
	int (*rank)(xt_mpi_handle communicator, int *rank);
	int (*size)(xt_mpi_handle communicator, int *size);
	int (*test_inter)(xt_mpi_handle communicator, int *is_inter);
	int (*group)(xt_mpi_handle communicator, xt_mpi_handle *group);
	int (*remote_group)(xt_mpi_handle communicator, xt_mpi_handle *group);
	int (*group_size)(xt_mpi_handle group, int *size);
	int (*translate)(xt_mpi_handle from, int count, const int *ranks, xt_mpi_handle to, int *translated);
	int (*free_group)(xt_mpi_handle *group);
	int (*topology)(xt_mpi_handle communicator, int *kind);
	int (*dimensions)(xt_mpi_handle communicator, int *count);
	int (*graph_degree)(xt_mpi_handle communicator, int rank, int *count);
	int (*degrees)(xt_mpi_handle communicator, int *sources, int *destinations, int *is_weighted);
};

extern struct xt_mpi_abi xt_mpi __attribute__((visibility("hidden")));

/* Fills that in for the process's MPI library. Returns false if its interface is neither of the two. */
bool xt_mpi_recognise(void);

/* The handle in a parameter. */
static inline xt_mpi_handle xt_mpi_handle_of(uintptr_t word)
{
	return xt_mpi.is_open_mpi ? word : (uint32_t)word;
}

static inline xt_mpi_handle xt_mpi_handle_at(const void *array, size_t index)
{
	return xt_load_unsigned((const char *)array + index * xt_mpi.handle_size, xt_mpi.handle_size);
}

/* Whether it is the one handle that the library gives to all requests that finish at once. */
bool xt_mpi_is_shared_request(xt_mpi_handle request);

struct xt_mpi_message xt_mpi_read_status(const void *statuses, size_t index);
