/* One MPI call: its parameters as machine words, and what each of them is for. */
#pragma once

#include "collector/core/call.h"
#include "collector/mpi/abi.h"
#include "common/mpi_api.h"

/* The roles from XT_MPI_RECV_BUFFER on follow the same order as those from XT_MPI_BUFFER. */
enum xt_mpi_role {
	XT_MPI_BUFFER,
	XT_MPI_COUNT, /* of elements or of requests; 1 in a call that has none */
	XT_MPI_COUNTS,
	XT_MPI_TYPE,
	XT_MPI_TYPES,
	XT_MPI_RECV_BUFFER,
	XT_MPI_RECV_COUNT,
	XT_MPI_RECV_COUNTS,
	XT_MPI_RECV_TYPE,
	XT_MPI_RECV_TYPES,
	XT_MPI_PEER,
	XT_MPI_TAG,
	XT_MPI_RECV_PEER,
	XT_MPI_RECV_TAG,
	XT_MPI_ROOT,
	XT_MPI_REDUCTION,
	XT_MPI_COMM, /* a communicator, a window or a file, as are the next two */
	XT_MPI_NEW_COMM,
	XT_MPI_FREED_COMM,
	XT_MPI_STATUS, /* one, or one for each request that may finish */
	XT_MPI_FLAG,
	XT_MPI_REQUEST,  /* that the call makes */
	XT_MPI_REQUESTS, /* that it starts or finishes */
	XT_MPI_FINISHED, /* how many of them */
	XT_MPI_INDICES,  /* and which */
	XT_MPI_FREED_REQUEST,
	XT_MPI_CANCELLED_REQUEST,
	XT_MPI_ROLES,
};

enum xt_mpi_trait {
	XT_MPI_LARGE_COUNTS = 1 << 0,
	XT_MPI_PERSISTENT = 1 << 1,
	XT_MPI_STARTS = 1 << 2,
	XT_MPI_POLLS = 1 << 3,
	XT_MPI_BEGINS = 1 << 4,   /* initialises MPI */
	XT_MPI_ON_WORLD = 1 << 5, /* without naming it */
	XT_MPI_ON_FILE = 1 << 6,
	XT_MPI_MAKES_FILE = 1 << 7,
	XT_MPI_KEEPS_MEMBERS = 1 << 8, /* what it makes has the ranks of its communicator */
	XT_MPI_SENDS_TO_EACH = 1 << 9,
	XT_MPI_RECEIVES_FROM_EACH = 1 << 10,
	XT_MPI_AMONG_NEIGHBORS = 1 << 11, /* these two say who each is, if not every peer */
	XT_MPI_IN_OWN_GROUP = 1 << 12,
};

/* Generated for each function. */
struct xt_mpi_signature {
	uint16_t function;
	uint16_t traits;
	xt_mpi_operation operation;
	uint8_t word_count;
	uint8_t places[XT_MPI_ROLES]; /* of each role's parameter, from 1; or 0 */
};

/* The members of a communicator, by their world ranks. Those who have the same members share one, for good.
 */
struct xt_mpi_group;

/* A communicator, a window or a file. */
struct xt_mpi_communicator {
	int64_t id;
	const struct xt_mpi_group *peers; /* the remote group of an intercommunicator */
	int32_t peer_count, own_size, own_rank;
	bool is_inter;
};

/* The core takes this for the call's arguments, and records its first member. */
struct xt_mpi_call {
	union {
		struct xt_mpi_facts facts;
		struct xt_mpi_starts starts;
		struct xt_mpi_completions completions;
	};
	const struct xt_mpi_signature *signature;
	uintptr_t *words; /* the first is 0, and the parameters follow; half of an int's word is undefined */
	const struct xt_mpi_communicator *communicator; /* NULL if it has none, or one that is not known */
	int64_t began; /* the stamp of an initialisation that came before tracing could start, or else 0 */
};

static inline bool xt_mpi_has(const struct xt_mpi_call *call, enum xt_mpi_role role)
{
	return call->signature->places[role];
}

static inline bool xt_mpi_is(const struct xt_mpi_call *call, enum xt_mpi_trait trait)
{
	return call->signature->traits & trait;
}

/* 0 for a role that the call does not have. */
static inline uintptr_t xt_mpi_word(const struct xt_mpi_call *call, enum xt_mpi_role role)
{
	return call->words[call->signature->places[role]];
}

static inline void *xt_mpi_pointer(const struct xt_mpi_call *call, enum xt_mpi_role role)
{
	return (void *)xt_mpi_word(call, role);
}

static inline int xt_mpi_int(const struct xt_mpi_call *call, enum xt_mpi_role role)
{
	return (int)xt_mpi_word(call, role);
}

static inline bool xt_mpi_is_collective(xt_mpi_operation operation)
{
	return operation >= XT_MPI_ALL_TO_ALL && operation <= XT_MPI_COLLECTIVE;
}
