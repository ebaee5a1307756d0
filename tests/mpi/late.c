/* late PATTERN RANK: steps of work on the host alone, before each of which that rank loads its input. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "include/xputrace.h"

enum { STEPS = 4, WORK_US = 100000, LOAD_US = 100000, COUNT = 256, MESSAGES = 600 };

static void work(const char *name, useconds_t duration)
{
	xputrace_range_push(name);
	usleep(duration);
	xputrace_range_pop();
}

static void exchange_halos(int rank, int size, const char *pattern)
{
	static double out[COUNT], in[2][COUNT];
	MPI_Request requests[4];
	MPI_Status statuses[4];

	for (int side = 0; side < 2; side++) {
		MPI_Irecv(in[side], COUNT, MPI_DOUBLE, MPI_ANY_SOURCE, side, MPI_COMM_WORLD, &requests[side]);
		MPI_Isend(out, COUNT, MPI_DOUBLE, (rank + (side ? 1 : size - 1)) % size, side, MPI_COMM_WORLD,
			  &requests[2 + side]);
	}
	for (int is_done = 0, is_there; strstr(pattern, "polls") && !is_done;) {
		if (strcmp(pattern, "two_polls") == 0)
			MPI_Iprobe(MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
		MPI_Testall(4, requests, &is_done, statuses);
	}
	MPI_Waitall(4, requests, statuses);
}

/* More requests than one event lists. */
static void exchange_many(int rank, int size)
{
	static int in[MESSAGES];
	static MPI_Request requests[2 * MESSAGES];
	static MPI_Status statuses[2 * MESSAGES];

	for (int i = 0; i < MESSAGES; i++) {
		int peer = (rank + 1 + i % (size - 1)) % size;

		MPI_Recv_init(&in[i], 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i]);
		MPI_Send_init(&rank, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[MESSAGES + i]);
	}
	MPI_Startall(2 * MESSAGES, requests);
	MPI_Waitall(2 * MESSAGES, requests, statuses);
	for (int i = 0; i < 2 * MESSAGES; i++)
		MPI_Request_free(&requests[i]);
}

int main(int argc, char **argv)
{
	int rank, size, sum;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < STEPS; step++) {
		if (rank == strtol(argv[2], NULL, 10))
			work("load", LOAD_US);
		work("compute", WORK_US);
		if (strcmp(argv[1], "allreduce") == 0)
			MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
		else if (strcmp(argv[1], "many") == 0)
			exchange_many(rank, size);
		else
			exchange_halos(rank, size, argv[1]);
	}
	return MPI_Finalize();
}
