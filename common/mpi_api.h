/* What is recorded of an MPI call. Its parameters differ from one MPI library to the next, so a record holds
 * what they mean instead. docs/trace-format.md explains each field, and scripts/generator/mpi.py reads this
 * file.
 *
 * A field that does not apply has all its bits set, as XT_MPI_NONE has. */
#pragma once

#include <stdint.h>

enum { XT_MPI_NONE = -1 };

enum xt_mpi_result { XT_MPI_SUCCESS, XT_MPI_NOT_READY = INT32_MAX - 2 };

typedef enum __attribute__((packed)) {
	XT_MPI_SEND,
	XT_MPI_RECEIVE,
	XT_MPI_SEND_RECEIVE,
	XT_MPI_PROBE,
	XT_MPI_ALL_TO_ALL,
	XT_MPI_ONE_TO_ALL,
	XT_MPI_ALL_TO_ONE,
	XT_MPI_COLLECTIVE,
	XT_MPI_PUT,
	XT_MPI_GET,
	XT_MPI_READ,
	XT_MPI_WRITE,
	XT_MPI_NO_OPERATION = UINT8_MAX,
} xt_mpi_operation;

typedef int8_t xt_mpi_flag;

/* The first two are all that is known of a call that never returns. */
struct xt_mpi_facts {
	int32_t peer;
	int32_t tag;
	int64_t communicator;
	int64_t bytes;
	int32_t recv_peer;
	int32_t recv_tag;
	int64_t recv_bytes;
	int64_t sequence;
	int32_t communicator_size;
	int32_t root;
	int64_t request;
	int64_t new_communicator;
	int32_t rank;
	xt_mpi_operation operation;
	xt_mpi_flag on_device;
};

struct xt_mpi_completion {
	int64_t request;
	int32_t peer;
	int32_t tag;
	int64_t bytes;
	xt_mpi_flag cancelled;
};

/* These two are laid out alike. */
struct xt_mpi_starts {
	uint32_t length;
	int32_t listed_before;
	struct xt_mpi_facts *started;
};

struct xt_mpi_completions {
	uint32_t length;
	int32_t listed_before;
	struct xt_mpi_completion *completed;
};
